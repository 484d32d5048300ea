"""Flux: its Kustomizations, its HelmReleases and the sources that they name."""
