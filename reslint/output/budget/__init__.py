"""The formats of `reslint budget`."""
