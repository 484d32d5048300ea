"""The report of `units`."""
