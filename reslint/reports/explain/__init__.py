"""The report of `reslint explain`."""
