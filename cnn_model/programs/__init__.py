"""Programs: several templates, logic and loops."""
