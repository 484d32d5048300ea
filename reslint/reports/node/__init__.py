"""What `reslint node` answers."""
