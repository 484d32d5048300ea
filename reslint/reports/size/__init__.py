"""What `reslint size` answers."""
