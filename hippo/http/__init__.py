"""The HTTP edge: a route parses, calls and returns."""
