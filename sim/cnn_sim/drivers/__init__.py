"""Moving pictures and commands through a design's ports."""
