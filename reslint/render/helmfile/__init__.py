"""Helmfile: the releases of each environment, which Helm then renders like any other."""
