"""The report of `reslint node`."""
