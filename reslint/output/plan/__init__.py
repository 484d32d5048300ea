"""The formats of `reslint plan`."""
