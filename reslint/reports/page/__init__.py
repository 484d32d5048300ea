"""The report of `report`: what the other commands answer, gathered by environment."""
