"""Service definitions."""
