"""The formats of `reslint node`."""
