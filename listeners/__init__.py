"""The built-in listeners, one a file."""
