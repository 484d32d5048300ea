"""Hovers and code lenses."""
