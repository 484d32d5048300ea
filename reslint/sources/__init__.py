"""Which files there are, and what is applied together."""
