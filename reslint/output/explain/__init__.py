"""The formats of `reslint explain`."""
