"""The formats of `reslint check`."""
