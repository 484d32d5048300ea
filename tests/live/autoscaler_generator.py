"""Seeded HorizontalPodAutoscalers, valid or not."""

from tests.live.objects import document

ODD_COUNTS = [0, -1, "3", 1.5, True, 2**31, [], {}, "", None]
ODD_AMOUNTS = [0, "0", "-1", "1GB", "", "80%", True, [], None]
ODD_NAMES = ["", "a/b", "50%", ".", "..", 7, None]
# Fields of other API versions, of other levels, and slips.
STRAY_FIELDS = ["targetAverageUtilization", "targetCPUUtilizationPercentage", "metrics", "Type", "name", "replicas"]
SOURCES = {
    "Resource": "resource",
    "ContainerResource": "containerResource",
    "Pods": "pods",
    "Object": "object",
    "External": "external",
}


class AutoscalerGenerator:
    def __init__(self, random):
        self.random = random
        self.carelessness = random.choice([0, 0.005, 0.01, 0.03])

    def slips(self, times=1):
        return self.random.chance(self.carelessness * times)

    def pick(self, usual, odd):
        return self.random.choice(odd if self.slips() else usual)

    def spoiled(self, fields):
        """A mapping that may lose a field, gain a stray one, or be no mapping at all."""
        fields = {key: value for key, value in fields.items() if not self.slips(0.5)}
        if self.slips(0.5):
            fields.setdefault(self.random.choice(STRAY_FIELDS), self.random.choice([70, None]))
        return self.random.choice([[fields], "text", {}, None]) if self.slips(0.3) else fields

    def sometimes(self, probability, **fields):
        return {key: value for key, value in fields.items() if self.random.chance(probability)}

    def autoscaler(self, namespace):
        version = self.pick(["v2", "v2", "v2", "v2", "v1"], ["v2beta2", "v2beta1", "v3"])
        spec = {
            # No workload has this name, so that the autoscaler changes no count of pods.
            "scaleTargetRef": self.reference("other"),
            "maxReplicas": self.pick([3, 5, 10], ODD_COUNTS),
            **self.sometimes(0.7, minReplicas=self.pick([1, 1, 1, 2, 2, 3, 3, 4, 0], ODD_COUNTS)),
        }
        if (version == "v1") != self.slips():
            spec |= self.sometimes(0.8, targetCPUUtilizationPercentage=self.pick([50, 150], ODD_COUNTS))
        else:
            spec |= self.sometimes(0.9, metrics=[self.metric() for _ in range(self.random.choice([0, 1, 1, 2, 3]))])
            spec |= self.sometimes(0.4, behavior=self.behavior())
        return document(
            f"autoscaling/{version}", "HorizontalPodAutoscaler", "scaler", namespace, spec=self.spoiled(spec)
        )

    def reference(self, name):
        fields = {
            "apiVersion": self.pick(["apps/v1"] * 20 + ["v1", ""], ["a/b/c", "apps/", "/v1", "/", "apps", 1]),
            "kind": self.pick(["Deployment", "StatefulSet", "ReplicationController"], ODD_NAMES),
            "name": self.pick([name], ODD_NAMES),
        }
        return self.spoiled(fields)

    def metric(self):
        kind = self.random.choice([*SOURCES, "Resource", "Resource"])
        fields = {"type": self.pick([kind], [kind.lower(), "", *SOURCES]), SOURCES[kind]: self.source(kind)}
        if self.slips():
            other = self.random.choice(list(SOURCES))
            fields[SOURCES[other]] = self.source(other)
        return self.spoiled(fields)

    def source(self, kind):
        if kind.endswith("Resource"):
            fields = {"name": self.pick(["cpu", "memory"], ["CPU", "", "gpu", "example.com/gpu", "hugepages-2Mi"])}
            if kind == "ContainerResource":
                fields["container"] = self.pick(["app"], ["", "App", "a.b", "a" * 64])
            return self.spoiled(fields | {"target": self.target(["averageUtilization", "averageValue"])})
        selector = self.spoiled(
            self.sometimes(
                0.6,
                matchLabels={"queue": self.pick(["mail"], [1, None, True])},
                matchExpressions=[self.spoiled({"key": "a", "operator": "In", "values": ["b"]})],
            )
        )
        identifier = {"name": self.pick(["requests"], ODD_NAMES), **self.sometimes(0.3, selector=selector)}
        target = self.target(["averageValue"] if kind == "Pods" else ["value", "averageValue"])
        fields = {"metric": self.spoiled(identifier), "target": target}
        return self.spoiled(fields | ({"describedObject": self.reference("main")} if kind == "Object" else {}))

    def target(self, suitable):
        values = {
            "averageUtilization": self.pick([1, 70, 200], ODD_COUNTS),
            "averageValue": self.pick(["500Mi", "2Gi"], ODD_AMOUNTS),
            "value": self.pick(["10k", 30, 0.5], ODD_AMOUNTS),
        }
        keys = [self.random.choice(suitable), *(key for key in values if self.slips(2))]
        kind = self.pick(["Utilization", "AverageValue", "Value"], ["utilization", "", "Percent"])
        return self.spoiled({"type": kind} | {key: values[key] for key in keys})

    def behavior(self):
        return self.spoiled(self.sometimes(0.7, scaleUp=self.scaling_rules(), scaleDown=self.scaling_rules()))

    def scaling_rules(self):
        policies = [
            self.spoiled(
                {
                    "type": self.pick(["Pods", "Percent"], ["pods", ""]),
                    "value": self.pick([1, 100], ODD_COUNTS),
                    "periodSeconds": self.pick([15, 1800], [1801, *ODD_COUNTS]),
                }
            )
            for _ in range(self.pick([1, 2], [0]))
        ]
        fields = self.sometimes(
            0.6,
            policies=policies,
            selectPolicy=self.pick(["Max", "Min", "Disabled"], ["max", "", "None"]),
            stabilizationWindowSeconds=self.pick([0, 300, 3600], [3601, *ODD_COUNTS]),
        )
        return self.spoiled(fields | self.sometimes(0.1, tolerance=self.pick([0.05, "10m", 0], ODD_AMOUNTS)))
