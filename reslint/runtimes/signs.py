"""A cheap test for whether any reader of this package could find something, so that most runs import none of them."""

import re

# Each setting that is read has one of these in its name, in its value or beside it.
_IN_FILES = (
    *("-Xm", "-XX:", "maxmemory", "shared_buffers", "buffer_pool_size", "buffer-pool-size", "acheSizeGB"),
    *("limit_mib", "vm_memory_high_watermark", "memory_available_override", "worker_processes"),
)
_ANYWHERE = (
    *("-XM", "-XX", "-Xs", "-xm", "java", "JAVA", "JVM", "_OPTS", "HEAP_SIZE", "kafka"),
    *("GOM", "DOTNET_", "COMPlus_"),
    *("old-space", "old_space", "semi-space", "semi_space", "max-heap", "max_heap", "NODE_OPTIONS"),
    *("redis", "valkey", "io-threads", "memcached"),
    *("gunicorn", "GUNICORN", "WEB_CONCURRENCY", "celery", "shared-buffers", "_BUFFER", "object-store-memory"),
)
_SIGNS = (*_IN_FILES, *_ANYWHERE)
# The pattern stays text until it is used, since compiling it would slow the start of every run.
_SETTING_NAME = (
    r"-Xm[xs]|(?:max_?)?heap_?size|max_?heap|xmx|shared_buffers|huge_pages|innodb[-_]buffer[-_]pool[-_]size"
    r"|(?:wiredTiger)?cacheSizeGB|limit_mib|maxmemory|object-store-memory"
)
_OTHER_PROCESSES = ("AGENT", "CHILD", "CLIENT", "DRIVER", "EXECUTOR", "JOB", "RUNNER", "SLAVE", "TASK", "WORKER")


def has_sign(text: str) -> bool:
    # This is several times as quick as one pattern with all the words in it.
    return any(map(text.__contains__, _SIGNS))


def is_telling_image(image: str) -> bool:
    """Whether the image alone says that its program has a default which ignores the limit."""
    return "kafka" in image or "cp-server" in image or "rabbitmq" in image


def is_server_config(text: str) -> bool:
    """Whether a file holds a setting that is read. It is quick on long texts."""
    return any(word in text for word in _IN_FILES)


def is_setting_name(key: str) -> bool:
    """Whether a field with this key is itself a setting, whatever its value looks like."""
    return re.fullmatch(_SETTING_NAME, key, re.I) is not None


def is_for_another_process(name: str) -> bool:
    """Whether a variable or a field is named for a process that runs elsewhere, such as a build agent."""
    return any(word in name.upper() for word in _OTHER_PROCESSES)
