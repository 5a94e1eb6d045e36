"""Measurements. Each module is run with `python -m benchmarks.NAME`."""
