"""Seeded cases: a workload and the policies of its namespace, valid or not."""

import random
from typing import NamedTuple

from tests.kube.amounts import amount
from tests.live.autoscaler_generator import AutoscalerGenerator
from tests.live.objects import IMAGE, claim, document, workload

CPU, MEMORY, STORAGE, PAGES, GPU = "cpu", "memory", "ephemeral-storage", "hugepages-2Mi", "example.com/gpu"
# Each in rising order. Neighbours often divide evenly, so that ratios land on their bounds.
LADDERS = {
    CPU: ["10m", "50m", "100m", 0.11, "200m", "0.25", "300m", "333m", ".5", "700m", 1, "1100m", "1.5", "2", "4"],
    MEMORY: ["32Mi", "64Mi", "100M", "128Mi", 268435456, "400M", "0.5Gi", "1e9", "1Gi", "1.1Gi", "2Gi", "4Gi"],
    STORAGE: ["100Mi", "500M", "1Gi", "2Gi", "10G"],
    PAGES: ["2Mi", "4Mi", 8388608, "16Mi", "1Gi"],
    "hugepages-1Gi": ["1Gi", "2048Mi", "4Gi"],
    GPU: [1, "2000m", "3", 4, "8"],
    "example.kubernetes.io/slot": ["500m", 1, 2],
}
WHOLE = (PAGES, "hugepages-1Gi", GPU)
# None comes near 2**63 thousandths, where the server's own arithmetic overflows.
ODD_AMOUNTS = [
    *(0, "0", "0m", "-0", None, "Mi", ".", "+", "m"),
    *(-1, "-1m", "-100m", "-1Mi", "-2Mi", "-1n"),
    *("1n", "1u", 0.0001, "0.9999", "1001u", "1.0005", "400m", 1.5, "3Mi", "2097151500m", "1e-3", "0.1Ki"),
    *("+1", "1.", "010", " 1 ", "1E3", "1k", "250Mi", "1.G", "1P", "0.001Ei"),
    *("1GB", "1gi", "1 Gi", "", "1K", "1e", "Pi", True, "1,5"),
]
ODD_NAMES = [
    *("CPU", "mem", "gpu", "storage", "pods", "requests.cpu", "limits.memory", "requests.example.com/gpu"),
    *("hugepages-", "hugepages-big", "hugepages-0", "hugepages-1m", "hugepages-1.5", "hugepages-2M", "hugepages--2Mi"),
    *("kubernetes.io/slot", "notkubernetes.io/slot", "requests.kubernetes.io/slot", "hugepages-x.io/slot"),
    *("Example.com/gpu", "example.com/", "/gpu", "a/b/c", "example.com/a b", f"example.com/{'g' * 64}", ""),
    *(f"{'a' * 244}/gpu", f"{'a' * 245}/gpu"),
]
RATIOS = [1, "1100m", "1.5", 2, "2.2", "2.5", 3, "3.33", 4, 5, 7, 10, 11, 100]
DIVISORS = ["1", 1, "1m", "1000m", "1k", 1000, "1M", "1Mi", "1024Ki", "1Gi", "1E", "1Ei", 0, None]
ODD_DIVISORS = ["100m", "2", 1048576, "1e0", "1e3", "1e-3", "1.0", "01", "+1", "+1Mi", "01Ki", "1.", "1.k", "1u", "-1"]
QUOTA_KEYS = {
    **dict.fromkeys(("cpu", "requests.cpu", "limits.cpu"), ("500m", 1, "2", "4", "10", "100")),
    **dict.fromkeys(("memory", "requests.memory", "limits.memory"), ("1Gi", "2Gi", "8G", "16Gi", "1Ti")),
    **dict.fromkeys(("pods", "count/pods"), (0, 1, "2", 3, 10)),
}
OTHER_QUOTA_KEYS = {
    **dict.fromkeys((STORAGE, f"requests.{STORAGE}", f"limits.{STORAGE}"), (0, "1Gi", "4Gi", "1Ti")),
    **dict.fromkeys((PAGES, f"requests.{PAGES}"), (0, "4Mi", "32Mi", "8Gi")),
    **dict.fromkeys((GPU, f"requests.{GPU}", f"limits.{GPU}", "requests.example.kubernetes.io/slot"), (0, 1, 4, 20)),
    **dict.fromkeys(("services", "secrets", "requests.storage", "persistentvolumeclaims", "count/secrets"), (0, 5)),
}
SIZES = ["100Mi", "500M", "1Gi", "1.1Gi", "2Gi", "10G", 1073741824]
OF_CLASS = ".storageclass.storage.k8s.io/"
CLAIM_QUOTA_KEYS = {
    **{
        f"{prefix}requests.storage": ("1Gi", "4Gi", "20G", "1Ti")
        for prefix in ("", f"fast{OF_CLASS}", f"usual{OF_CLASS}")
    },
    **{
        f"{prefix}persistentvolumeclaims": (0, 2, 3, 10)
        for prefix in ("", "count/", f"fast{OF_CLASS}", f"usual{OF_CLASS}")
    },
}
ODD_QUOTA_KEYS = ["request.cpu", "limit.memory", "storage", "limits.storage", f"limits.{PAGES}", "Pods", "deployments"]
SCOPES = ["Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "CrossNamespacePodAffinity", "PriorityClass"]
KINDS = ["Deployment", "Job", "CronJob", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController"]

PRIORITY_CLASSES = [document("scheduling.k8s.io/v1", "PriorityClass", name, value=1000) for name in ("high", "low")]
DEFAULT_PRIORITY = document("scheduling.k8s.io/v1", "PriorityClass", "usual", value=10, globalDefault=True)
DEFAULT_STORAGE = document("storage.k8s.io/v1", "StorageClass", "usual", provisioner="example.com/disk")
DEFAULT_STORAGE["metadata"]["annotations"] = {"storageclass.kubernetes.io/is-default-class": "true"}


class Case(NamedTuple):
    namespace: str
    workload: dict
    # How many pods the workload's controller makes.
    pods: int
    # LimitRanges, quotas and the pod's RuntimeClass.
    policies: list[dict]
    # PersistentVolumeClaims and autoscalers.
    others: list[dict]


class Generator(random.Random):
    def __init__(self, seed, number, version):
        super().__init__(f"{seed}/{number}")
        self.namespace = f"case-{number}"
        # An older server drops them in silence, which reslint calls an error.
        self.has_pod_level = version >= (1, 34)
        # One mistake hides the next, so most cases have few.
        self.carelessness = self.choice([0, 0, 0.01, 0.02, 0.04, 0.1])

    def chance(self, probability):
        return self.random() < probability

    def slips(self, times=1):
        return self.chance(self.carelessness * times)

    def case(self):
        has_storage = self.chance(0.25)
        kind = "Pod" if self.chance(0.45) else self.choice([*KINDS, "PodTemplate"])
        kind = "StatefulSet" if has_storage and self.chance(0.5) else kind
        pods = {"Pod": 1, "DaemonSet": 1, "PodTemplate": 0}.get(kind, self.randint(1, 3))
        spec = self.pod_spec(kind)
        policies = [*self.limit_ranges(), *self.runtime_class(spec)]
        if self.chance(0.08):
            policies.append(self.exact_ratio(spec["containers"][0]))
        policies += (self.quota(f"quota{index}") for index in range(self.choice([0, 0, 0, 1, 1, 2])))
        sent = workload(kind, self.namespace, spec, pods)
        others = [AutoscalerGenerator(self).autoscaler(self.namespace)] if self.chance(0.6) else []
        if has_storage:
            policies.append(self.storage_quota())
            if self.chance(0.2):
                item = {"type": "PersistentVolumeClaim", self.choice(["min", "max"]): {"storage": self.choice(SIZES)}}
                policies.append(document("v1", "LimitRange", "claims", self.namespace, spec={"limits": [item]}))
            others += (self.claim(f"claim{index}") for index in range(self.choice([0, 1, 2])))
            if kind == "StatefulSet":
                sent["spec"]["volumeClaimTemplates"] = [
                    self.claim_template(f"disk{n}") for n in range(self.randint(1, 2))
                ]
            if self.chance(0.3):
                ephemeral = {"volumeClaimTemplate": self.claim_template(None)}
                spec.setdefault("volumes", []).append({"name": "scratch", "ephemeral": ephemeral})
        return Case(self.namespace, sent, pods, policies, others)

    def claim(self, name):
        spec = self.choice([{}, {}, *({"storageClassName": each} for each in ("fast", "fast", "usual", "", None))])
        if self.chance(0.3):
            spec["volumeAttributesClassName"] = self.choice(["high", "low"])
        made = claim(self.namespace, name, self.choice(SIZES), **spec)
        if not spec.get("storageClassName") and self.chance(0.1):
            made["metadata"]["annotations"] = {"volume.beta.kubernetes.io/storage-class": "fast"}
        return made

    def claim_template(self, name):
        made = self.claim(name)
        metadata = {key: value for key, value in made["metadata"].items() if value and key != "namespace"}
        return {"metadata": metadata, "spec": made["spec"]}

    def storage_quota(self):
        hard = {
            key: self.choice(CLAIM_QUOTA_KEYS[key]) for key in self.sample(list(CLAIM_QUOTA_KEYS), self.randint(1, 3))
        }
        spec = {"hard": hard}
        if self.chance(0.25):
            scope = self.choice(["VolumeAttributesClass"] * 3 + ["NotTerminating"])
            spec["scopeSelector"] = {"matchExpressions": [self.requirement(scope)]}
        return document("v1", "ResourceQuota", "storage", self.namespace, spec=spec)

    def names(self, usual=0.8, rare=0.06):
        return [name for name in LADDERS if self.chance(usual if name in (CPU, MEMORY) else rare)]

    def spoiled(self, values):
        values = {name: self.choice(ODD_AMOUNTS) if self.slips() else value for name, value in values.items()}
        if self.slips(0.5):
            values[self.choice(ODD_NAMES)] = self.choice([1, "2Mi", "500m", 0])
        return values

    def rising(self, name, count, ladder=None):
        values = self.choices(ladder or LADDERS[name], k=count)
        if self.slips(2):
            return values
        return values[:1] * count if name in WHOLE else sorted(values, key=amount)

    def resources(self, names, is_equal, ladders=LADDERS):
        sides = {"requests": {}, "limits": {}}
        for name in names:
            request, limit = self.rising(name, 2, ladders[name])
            if self.chance(0.75):
                sides["requests"][name] = limit if is_equal else 0 if self.chance(0.03) else request
            if is_equal or self.chance(0.95 if name in WHOLE else 0.65):
                sides["limits"][name] = limit
        spoiled = {side: self.spoiled(values) for side, values in sides.items()}
        return {side: values or self.choice([{}, None]) for side, values in spoiled.items() if values or self.slips(3)}

    def container(self, name, shape):
        container = {"name": name, "image": IMAGE}
        if shape != "bare" and self.chance(0.9):
            is_equal = shape == "equal"
            container["resources"] = self.resources(self.names(0.97 if is_equal else 0.8), is_equal)
        elif self.chance(0.2):
            container["resources"] = self.choice([{}, None])
        if self.chance(0.08):
            container["resizePolicy"] = [
                {
                    "resourceName": self.choice([STORAGE, "", CPU]) if self.slips(3) else resource,
                    "restartPolicy": self.choice(
                        ["Never", ""] if self.slips(3) else ["NotRequired", "RestartContainer"]
                    ),
                }
                for resource in self.sample([CPU, MEMORY], self.randint(1, 2))
            ]
        if self.chance(0.08):
            container["env"] = [{"name": "SIZE", "valueFrom": {"resourceFieldRef": self.field_ref(0.3)}}]
        return container

    def field_ref(self, named):
        resource = self.choice(
            [GPU, "storage", "CPU", "hugepages-"] if self.slips(3) else [CPU, MEMORY, STORAGE, PAGES]
        )
        reference = {"resource": self.choice(["limit.", ""] if self.slips() else ["requests.", "limits."]) + resource}
        if self.chance(0.6):
            reference["divisor"] = self.choice(ODD_DIVISORS if self.chance(0.25) else DIVISORS)
        if self.chance(named):
            reference["containerName"] = self.choice(["app0", "absent"])
        return reference

    def pod_spec(self, kind):
        shape = self.choice(["bare", "equal", "equal", "mixed", "mixed", "mixed"])
        spec = {"containers": [self.container(f"app{index}", shape) for index in range(self.choice([1, 1, 2, 3]))]}
        for index in range(self.choice([0, 0, 0, 1, 2, 3])):
            container = self.container(f"init{index}", shape)
            if self.chance(0.5):
                container["restartPolicy"] = (
                    self.choice(["Never", "Sometimes", "", None]) if self.slips(2) else "Always"
                )
            spec.setdefault("initContainers", []).append(container)
        if kind in ("Job", "CronJob") or (kind == "Pod" and self.chance(0.3)):
            spec["restartPolicy"] = self.choice(["Never", "OnFailure"])
            if self.chance(0.4):
                spec["activeDeadlineSeconds"] = 600
        if self.chance(0.22) and self.has_pod_level:
            spec["resources"] = self.pod_level()
        if self.chance(0.03):
            spec["os"] = {"name": self.choice(["linux", "windows"])}
        if self.chance(0.3):
            spec["priorityClassName"] = self.choice(["high", "low", ""])
        if self.chance(0.1):
            spec["affinity"] = self.affinity()
        if self.chance(0.08):
            spec["volumes"] = [{"name": "data", **self.volume()}]
        if self.slips(0.2):
            spec["ephemeralContainers"] = [{"name": "debug", "image": IMAGE, "resources": {"limits": {CPU: 1}}}]
        return spec

    def pod_level(self):
        if self.chance(0.1):
            return self.choice([{}, None, {"limits": {}}, {"requests": None}])
        names = [name for name in self.names(0.7, 0.2) if name in (CPU, MEMORY, PAGES) or self.slips(2)]
        larger = {CPU: ["1", "2", 4, "8", "16"], MEMORY: ["1Gi", "4Gi", "8G", "32Gi"], PAGES: ["4Mi", "1Gi", "4Gi"]}
        resources = self.resources(names, self.chance(0.3), LADDERS | larger)
        if self.slips():
            resources["claims"] = self.choice([[], [{"name": "gpu"}]])
        return resources

    def affinity(self):
        reach = self.choice([{}, {"namespaces": ["other"]}, {"namespaces": []}, {"namespaceSelector": {}}])
        term = {"topologyKey": "zone", **reach}
        rules = self.choice(
            [
                {"requiredDuringSchedulingIgnoredDuringExecution": [term]},
                {"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 1, "podAffinityTerm": term}]},
            ]
        )
        return {self.choice(["podAffinity", "podAntiAffinity"]): rules}

    def volume(self):
        if self.chance(0.4):
            size = self.choice(ODD_AMOUNTS if self.slips(5) else ["1Gi"])
            return {"emptyDir": {"medium": self.choice(["Memory", ""]), "sizeLimit": size}}
        source = {"downwardAPI": {"items": [{"path": "size", "resourceFieldRef": self.field_ref(0.9)}]}}
        return source if self.chance(0.5) else {"projected": {"sources": [source]}}

    def runtime_class(self, spec):
        overhead = self.spoiled({name: self.choice(LADDERS[name]) for name in self.names() or [CPU]})
        if self.slips(0.5):
            spec["overhead"] = self.choice([overhead, {}])
        if self.chance(0.85):
            return []
        spec["runtimeClassName"] = self.namespace
        if self.chance(0.15):
            spec["overhead"] = self.choice([overhead, overhead, {CPU: "100m"}, {}])
        fields = {"overhead": {"podFixed": overhead}} if self.chance(0.9) else {}
        return [document("node.k8s.io/v1", "RuntimeClass", self.namespace, handler="sandbox", **fields)]

    def limit_ranges(self):
        """No two give a default for one resource: which of them the server takes cannot be predicted."""
        count = self.choice([0, 0, 0, 1, 1, 1, 2, 3])
        owner = {name: self.randrange(count or 1) for name in LADDERS}
        for index in range(count):
            types = [kind for kind, often in (("Container", 0.8), ("Pod", 0.3)) if self.chance(often)]
            types += [self.choice(["PersistentVolumeClaim", "example.com/Thing"])] if self.chance(0.1) else []
            types += [self.choice(["Container", "Pod", "container", "", "a/b/c"])] if self.slips() else []
            own = [name for name in LADDERS if owner[name] == index]
            items = [self.limit_item(kind, own, ODD_NAMES[index::count]) for kind in types]
            yield document("v1", "LimitRange", f"range{index}", self.namespace, spec={"limits": items})

    def exact_ratio(self, container):
        """The server divides in doubles, so a container that is exactly at the bound may fall either side."""
        request, ratio = self.choice([10, 100, 1000, 3000]), self.randrange(1000, 9000, 10)
        limit = f"{request * ratio}u"
        container["resources"] = {"requests": {CPU: f"{request}m"}, "limits": {CPU: limit}}
        item = {"type": self.choice(["Container", "Pod"]), "maxLimitRequestRatio": {CPU: f"{ratio}m"}}
        if item["type"] == "Pod" and self.chance(0.5):
            item |= {"min": {CPU: f"{request}m"}, "max": {CPU: limit}}
        return document("v1", "LimitRange", "ratio", self.namespace, spec={"limits": [item]})

    def limit_item(self, kind, own, odd_names):
        item = {"type": kind}
        names = [name for name in self.names(0.7, 0.05) if kind != "Container" or name in own]
        if kind == "PersistentVolumeClaim" and not self.slips(5):
            names = ["storage"]
        for name in names + ([self.choice(odd_names)] if self.slips(2) else []):
            ladder = LADDERS.get(name, LADDERS[STORAGE])
            values = dict(zip(("min", "defaultRequest", "default", "max"), self.rising(name, 4, ladder), strict=True))
            if name not in WHOLE and self.chance(0.6):
                values |= {"min": ladder[0], "max": ladder[-1]}
            values["maxLimitRequestRatio"] = self.choice(RATIOS)
            for field, value in values.items():
                is_default = field.startswith("default")
                if self.slips() if is_default and kind == "Pod" else self.chance(0.5 if is_default else 0.3):
                    item.setdefault(field, {})[name] = self.choice(ODD_AMOUNTS) if self.slips(2) else value
        if self.slips():
            item.setdefault(self.choice(["default", "defaultRequest", "max"]), self.choice([{}, None]))
        return item

    def quota(self, name):
        spec, keys = {}, QUOTA_KEYS | OTHER_QUOTA_KEYS
        if self.chance(0.45):
            scopes = self.choices(SCOPES, [1, 1, 1, 1, 1, 3], k=self.choice([1, 1, 2]))
            scopes += [self.choice(["VolumeAttributesClass", "Burstable", ""])] if self.slips(2) else []
            for scope in scopes:
                if self.chance(0.2 if scope == "PriorityClass" else 0.6):
                    spec.setdefault("scopes", []).append(scope)
                else:
                    spec.setdefault("scopeSelector", {"matchExpressions": []})["matchExpressions"].append(
                        self.requirement(scope)
                    )
            if self.chance(0.8):
                keys = {key: keys[key] for key in ("pods", "count/pods")} if "BestEffort" in scopes else QUOTA_KEYS
        hard = {key: self.choice(keys[key]) for key in self.sample(list(keys), self.randint(1, min(len(keys), 4)))}
        if self.slips(2):
            hard[self.choice(ODD_QUOTA_KEYS)] = 1
        return document("v1", "ResourceQuota", name, self.namespace, spec=spec | {"hard": self.spoiled(hard)})

    def requirement(self, scope):
        operators = ["In", "NotIn", "Exists", "DoesNotExist"]
        operator = self.choice(operators) if scope in ("PriorityClass", "VolumeAttributesClass") else "Exists"
        if self.slips(2):
            operator = self.choice([*operators, "in", ""])
        requirement = {"scopeName": scope, "operator": operator}
        if operator.endswith("In") != self.slips(2):
            requirement["values"] = self.sample(["high", "low", "usual", ""], self.randint(1, 2))
        return requirement
