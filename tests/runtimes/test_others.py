"""Go, Node, .NET, Redis, memcached and gunicorn."""

import pytest

from tests.runtimes.support import MIB, facts, mistakes, sizes, threads

OLD = "--max-old-space-size"
HARD = "DOTNET_GCHeapHardLimit"


def env(**variables):
    return {"env": variables}


def run(line, **more):
    return {"args": line.split(), **more}


@pytest.mark.parametrize(
    ("container", "mib"),
    [
        (env(GOMEMLIMIT="1GiB"), 1024),
        (env(GOMEMLIMIT="2097152"), 2),
        (env(GOMEMLIMIT="2097152B"), 2),
        (env(GOMEMLIMIT="off"), None),
        (env(GOMEMLIMIT=""), None),
        (env(NODE_OPTIONS=f'--trace-warnings {OLD}="512"'), 512),
        (env(NODE_OPTIONS="--max_old_space_size=512"), 512),
        (env(NODE_OPTIONS=f"{OLD}=0"), None),
        (env(NODE_OPTIONS=f"{OLD}-percentage=50 {OLD}=100"), 512),
        (run(f"node -r hook {OLD}=100 app.js", env={"NODE_OPTIONS": f"{OLD}=512"}), 100),
        (env(**{HARD: "C800000"}), 200),
        (env(COMPlus_GCHeapHardLimit="0xC800000"), 200),
        (env(**{HARD: "209715200"}), 0x209715200 / MIB),
        (env(**{f"{HARD}Percent": "4B"}), 768),
        (env(**{f"{HARD}Percent": "4B", HARD: "C800000"}), 200),
        (env(**{HARD: "F0000000"} | {f"{HARD}{heap}": "C800000" for heap in ("SOH", "LOH", "POH")}), 600),
        (run("node --max-heap-size=512 app.js"), 512),
        (run(f"node {OLD}=512 --max-semi-space-size=64 app.js"), 704),
        (run("node --max-heap-size=512 --max-semi-space-size=64 app.js"), 512),
        (run("--max-heap-size=512"), None),
        (env(**{HARD: "0"}), None),
        (run("redis-server --maxmemory 256MB --maxmemory-policy allkeys-lru"), 256),
        (run("valkey-server --maxmemory 1g"), 10**9 / MIB),
        (run("redis-server --maxmemory 0"), None),
        ({"args": ["--maxmemory 1gb"], "image": "docker.io/library/redis:7"}, 1024),
        (run("--maxmemory 1gb"), None),
        (env(REDIS_EXTRA_FLAGS="--maxmemory 1gb"), 1024),
        (run("redis-server /conf/r.conf", files={"r.conf": "# maxmemory 1gb\nmaxmemory 2mb\r\n"}), 2),
        (run("redis-server /conf/r.conf --maxmemory 3mb", files={"r.conf": "maxmemory 2mb"}), 3),
        (run("redis-server /conf/a", files={"a": "maxmemory 2mb\ninclude /conf/b", "b": "maxmemory 4mb"}), 4),
        (run("redis-server /conf/a", files={"a": "include /conf/a"}), None),
        (run("redis-server /conf/a --sentinel", files={"a": "maxmemory 2mb"}), None),
        (run("redis-server", files={"redis.conf": "maxmemory 2mb"}), None),
        (run("memcached -m 128 -o modern"), 128),
        (run("memcached -m512m"), 512),
        (run("memcached --memory-limit=128"), 128),
        ({"args": ["-m 128"], "image": "memcached:1.6"}, 128),
        (run("-m 128"), None),
        ({"env": {"MEMCACHED_CACHE_SIZE": "128"}, "image": "bitnami/memcached"}, 128),
    ],
)
def test_sizes(container, mib):
    assert (sizes(**container), mistakes(**container)) == ([mib] if mib else [], [])


@pytest.mark.parametrize(
    ("container", "meant"),
    [
        (env(GOMEMLIMIT="512Mi"), "512MiB"),
        (env(GOMEMLIMIT="512MB"), "512MiB"),
        (env(GOMEMLIMIT="1.5GiB"), "1536MiB"),
        (env(GOMEMLIMIT="512mib"), "512MiB"),
        (env(GOMEMLIMIT="512"), "512MiB"),
        (env(GOMEMLIMIT="90%"), ""),
        (env(GOMEMLIMIT=f"{2**63}"), ""),
        (env(GOMAXPROCS="500m"), ""),
        (env(NODE_OPTIONS=f"{OLD}=4g"), "4096"),
        (env(NODE_OPTIONS=f"{OLD} 512"), ""),
        (env(NODE_OPTIONS=f"{OLD}=512\n"), ""),
        (run(f"node app.js {OLD}=512"), ""),
        (env(**{f"{HARD}Percent": "75"}), "0x4B"),
        (env(**{HARD: "200Mi"}), "0xC800000"),
        (env(**{HARD: "512"}), ""),
        (env(DOTNET_PROCESSOR_COUNT="0.5"), ""),
        (run("redis-server --maxmemory 1Gi --maxmemory 1gb"), "1gb"),
        (run("redis-server --maxmemory 1.5gb"), "1536mb"),
        (run("redis-server --maxmemory=1gb"), ""),
        (run("memcached -m 2g"), "2048"),
        (run("gunicorn app", env={"WEB_CONCURRENCY": ""}), ""),
        (run("gunicorn -w 0.5 app"), ""),
        (env(WEB_CONCURRENCY="500m"), ""),
    ],
)
def test_mistakes(container, meant):
    assert (sizes(**container), [likely for _, likely in mistakes(**container)]) == ([], [meant])


@pytest.mark.parametrize(
    ("container", "number"),
    [
        (env(GOMAXPROCS="8"), 8),
        (env(GOMAXPROCS="0"), None),
        (env(DOTNET_PROCESSOR_COUNT="10"), 10),
        (run("redis-server --io-threads 8"), 8),
        (run("memcached -t 8"), 8),
        (env(WEB_CONCURRENCY="2"), 2),
        (env(WEB_CONCURRENCY="auto"), None),
        (env(WEB_CONCURRENCY="2", GUNICORN_CMD_ARGS="--workers=3"), 3),
        (run("python3 -m gunicorn -w4 --worker-class gevent app", env={"GUNICORN_CMD_ARGS": "-w 3"}), 4),
        (run("gunicorn -c conf.py app", env={"WEB_CONCURRENCY": "2"}), None),
        (run("other --workers 50"), None),
    ],
)
def test_threads(container, number):
    assert (threads(**container), mistakes(**container)) == ([number] if number else [], [])


def test_a_redis_file_under_another_name_is_assumed():
    (fact,) = facts("redis-server", "/conf/redis.conf", files={"redis-config": "maxmemory 2mb"})
    assert (fact.bytes, fact.setting.assumes) == (2 * MIB, ("this is the file that Redis reads",))
