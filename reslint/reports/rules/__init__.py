"""The report of `reslint rule`."""
