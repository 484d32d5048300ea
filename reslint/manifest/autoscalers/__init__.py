"""Autoscalers, from nodes, and what is refused in them."""
