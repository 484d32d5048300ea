"""The formats of `units`."""
