"""One module for each command. Each imports the hardware packages only when it runs."""
