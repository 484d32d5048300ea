"""Runs the layers: from paths to admitted workloads, and from those to a report."""
