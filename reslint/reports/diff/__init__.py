"""The report of `reslint diff`."""
