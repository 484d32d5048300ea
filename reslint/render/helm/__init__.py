"""Helm: finding charts and their values, rendering them, and tracing what was rendered."""
