"""The universal machine: a frame engine that takes its program from software."""
