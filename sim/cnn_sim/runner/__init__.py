"""Starting a simulator on a harness, and passing it a job."""
