"""What `reslint fetch` downloaded."""
