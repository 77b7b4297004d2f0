"""What a template says, in exact numbers: its matrices, functions and rule."""
