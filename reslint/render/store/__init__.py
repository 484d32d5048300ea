"""Charts, bases and sources that lie elsewhere: finding them offline, and downloading them when asked to."""
