"""What the numbers should be, what that would do, and writing them."""
