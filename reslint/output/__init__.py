"""One file for each format of `check`, and for each view."""
