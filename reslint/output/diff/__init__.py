"""The formats of `reslint diff`."""
