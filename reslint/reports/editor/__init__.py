"""What an editor shows in one open file."""
