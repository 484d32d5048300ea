"""The report of `reslint budget`."""
