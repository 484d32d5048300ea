"""Measured usage: reading what people export, and matching it to workloads."""
