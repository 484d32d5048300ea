"""One HTML page. The modules work out what to draw, and the files in `templates` draw it."""
