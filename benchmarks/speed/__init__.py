"""Times each interface beside the obvious pipeline: `python -m benchmarks.speed`."""
