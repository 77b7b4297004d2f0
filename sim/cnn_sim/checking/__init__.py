"""The model's side of a comparison: lockstep, stimulus, coverage and the report."""
