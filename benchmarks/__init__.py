"""Tagloom beside the code that one would write instead. Run with `python -m benchmarks`."""
