"""Proving that requests, limits or a `null` in Helm values change nothing."""
