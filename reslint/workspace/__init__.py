"""The files that a run can see, and which of them the user named."""
