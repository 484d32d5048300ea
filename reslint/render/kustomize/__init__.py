"""Kustomize: finding the roots, building them, and tracing what was built."""
