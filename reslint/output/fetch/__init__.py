"""The formats of `reslint fetch`."""
