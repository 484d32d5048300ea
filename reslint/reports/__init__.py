"""What each command answers, computed once as immutable data."""
