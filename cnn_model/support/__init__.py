"""What the work needs from the operating system, and nothing about networks."""
