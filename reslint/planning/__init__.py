"""Packing an environment's pods onto the nodes of its pools."""
