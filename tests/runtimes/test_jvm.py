import re
import subprocess

import pytest

from reslint.runtimes.records import Held
from tests.runtimes.support import MIB, facts, mistakes, sizes, threads
from tests.support import needs

# What OpenJDK 17 settles on: the limit and the flags, then the heap in MiB.
HEAPS = [
    *((m, "", heap) for m, heap in [(128, 64), (248, 124), (250, 126), (256, 126), (512, 128), (1024, 256)]),
    *((m, "-XX:MaxRAMPercentage=75", heap) for m, heap in [(128, 64), (248, 124), (250, 188), (1024, 768)]),
    (1000, "-XX:MaxRAMPercentage=33.3", 334),
    (1024, "-XX:MinRAMPercentage=10 -XX:MaxRAMPercentage=75", 104),
    (1024, "-XX:MaxRAMFraction=1", 1024),
    (1024, "-XX:MaxRAMPercentage=50 -XX:MaxRAMFraction=1", 512),
    (1024, "-Xmx100m -XX:MaxRAMPercentage=75", 100),
    (1024, "-Xmx1g -mx200M", 200),
    (1024, "-Xmx512 -XX:MaxHeapSize=0x10m", 16),
    (1024, "-Xms600m", 600),
]
FATAL = [
    ("-Xmx512Mi", "512m"),
    ("-Xmx1Gi", "1g"),
    ("-Xmx1gb", "1g"),
    ("-Xmx1.5g", "1536m"),
    ("-Xmx=1g", "1g"),
    ("-Xmx512", "512m"),
    ("-Xms512", "512m"),
    ("-Xmx0", ""),
    ("-Xmxm", ""),
    ("-Xmx99999999999999999999", ""),
    ("-Xss512Ki", "512k"),
    ("-XX:MaxMetaspaceSize=128Mi", "128m"),
    ("-XX:MaxRAMPercentage=75%", "75"),
    ("-XX:MaxRAMPercentage=101", ""),
    ("-XX:ActiveProcessorCount=0.5", ""),
    ("-Xmx1Gi -Xmx1g", "1g"),
    ("-Xms2g -Xmx1g", ""),
]


def java(flags, **more):
    return {"args": ["java", *flags.split(), "-jar", "app.jar"], **more}


@pytest.mark.parametrize(("limit", "flags", "heap"), HEAPS)
def test_the_heap(limit, flags, heap):
    assert sizes(**java(flags, limit=f"{limit}Mi")) == [heap]
    assert mistakes(**java(flags)) == []


@pytest.mark.parametrize(("flags", "meant"), FATAL)
def test_a_flag_that_stops_the_jvm(flags, meant):
    assert [likely for _, likely in mistakes(**java(flags))] == [meant]


@needs("java")
def test_a_real_jvm_agrees_with_the_tables(tmp_path):
    def run(flags):
        command = ["java", *flags.split(), "-XX:+PrintFlagsFinal", "-version"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    if 'version "17' not in run("").stderr:
        pytest.skip("the tables are for JDK 17")
    for limit, flags, heap in HEAPS:
        printed = run(f"-XX:MaxRAM={limit}m {flags}").stdout
        assert int(re.search(r" MaxHeapSize += (\d+)", printed)[1]) == heap * MIB, flags
    assert [flags for flags, _ in FATAL if run(flags).returncode == 0] == []


def test_precedence():
    env = {"JDK_JAVA_OPTIONS": "-Xmx200m", "JAVA_TOOL_OPTIONS": "-Xmx100m"}
    assert sizes(env=env) == [200]
    assert sizes(**java("-Xmx300m", env=env)) == [300]
    assert sizes(**java("-Xmx300m", env={"_JAVA_OPTIONS": "-Xmx400m", **env})) == [400]


def test_quotes_in_a_variable():
    assert sizes(env={"JAVA_TOOL_OPTIONS": '"-Xmx100m" -Dx="a -Xmx5m"'}) == [100]


def test_java_opts_needs_a_script():
    env = {"JAVA_OPTS": "-Xmx2g"}
    assert [fact.setting.assumes for fact in facts(env=env)] == [("a start script passes JAVA_OPTS to the JVM",)]
    assert [(f.bytes, f.setting.assumes) for f in facts("sh", "-c", "java $JAVA_OPTS A", env=env)] == [(2**31, ())]
    assert sizes(**java("", env=env)) == [256]


def test_of_variables_that_disagree_the_smallest_stands():
    assert sizes(env={"JAVA_OPTS": "-Xmx2g", "CATALINA_OPTS": "-Xmx512m", "JVM_ARGS": "-Xms64m"}) == [512]


@pytest.mark.parametrize(
    "container",
    [
        {"env": {"SPARK_EXECUTOR_JAVA_OPTS": "-Xmx8g"}},
        {"env": {"JAVA_OPTS": "-Dx=y"}},
        {"env": {"JAVA_TOOL_OPTIONS": "-Xmso256k -Xmns64m -Xmxcl100"}},
        {"env": {"JAVA_TOOL_OPTIONS": "-Xmx2g -Xmx$(SECRET)"}},
        {"args": ["sh", "-c", "echo -Xmx2g >> jvm.options"]},
        {"args": ["sh", "-c", "java $FROM_IMAGE -jar a.jar"]},
        {"args": ["java", "-version"]},
        {"shared": {"JAVA_TOOL_OPTIONS": "-Xmx2g"}, "image": "busybox:1.36"},
        java("@options"),
        java("", env={"JAVA_TOOL_OPTIONS": None}),
        java("-XX:-UseContainerSupport -XX:MaxRAMPercentage=100"),
        java("-XX:MaxRAMPercentage=100", limit=None),
    ],
)
def test_no_heap_is_guessed(container):
    assert (sizes(**container), mistakes(**container)) == ([], [])


@pytest.mark.parametrize("main", ["-jar a.jar", "-jar $JAR", "-cp lib Main", "-m app/Main"])
def test_a_flag_after_the_main_class_goes_to_the_program(main):
    script = ("sh", "-c", f"java -Xmx100m {main} -Xmx2g")
    assert (sizes(*script), mistakes(*script)) == ([100], [("2g", "")])


def test_arguments_of_an_entrypoint():
    assert sizes(args=["-J-Xmx2g", "-Dx=y"]) == [2048]


def test_a_percentage_written_as_a_fraction():
    assert mistakes(**java("-XX:MaxRAMPercentage=0.75")) == [("0.75", "75.0")]


def test_processors():
    assert threads(**java("-XX:ActiveProcessorCount=2 -XX:ActiveProcessorCount=16")) == [16]
    assert threads(**java("-XX:ActiveProcessorCount=-1")) == []


@pytest.mark.parametrize(
    ("variable", "options", "mib"),
    [
        ("JAVA_TOOL_OPTIONS", "-Xms600m -Xmx700m -XX:+AlwaysPreTouch", [600]),
        ("JAVA_TOOL_OPTIONS", "-Xms600m -Xmx700m", []),
        ("JAVA_TOOL_OPTIONS", "-Xmx700m -XX:+AlwaysPreTouch", []),
        ("JAVA_TOOL_OPTIONS", "-XX:InitialRAMPercentage=50 -XX:MaxRAMPercentage=75 -XX:+AlwaysPreTouch", [512]),
        ("JAVA_TOOL_OPTIONS", "-XX:InitialRAMPercentage=50 -XX:+AlwaysPreTouch", [256]),
        ("ES_JAVA_OPTS", "-Xms512m -Xmx512m", [512]),
        ("ES_JAVA_OPTS", "-Xms512m -Xmx512m -XX:-AlwaysPreTouch", []),
    ],
)
def test_only_a_heap_that_is_touched_is_held_from_the_start(variable, options, mib):
    assert [fact.bytes / 2**20 for fact in facts(env={variable: options}) if isinstance(fact, Held)] == mib
