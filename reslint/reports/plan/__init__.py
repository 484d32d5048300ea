"""The report of `reslint plan`."""
