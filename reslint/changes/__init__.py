"""What a change does, against the commit that it started from."""
