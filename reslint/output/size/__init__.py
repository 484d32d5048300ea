"""The formats of `reslint size`."""
