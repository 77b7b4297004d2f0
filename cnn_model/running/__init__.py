"""Running a system on a board: its start, the engines, and when to stop."""
