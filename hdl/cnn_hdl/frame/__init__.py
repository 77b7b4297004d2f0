"""What a frame engine adds to a chain of stages: its store, sequencer and tally."""
