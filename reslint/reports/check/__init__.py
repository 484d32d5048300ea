"""The report of `reslint check`."""
