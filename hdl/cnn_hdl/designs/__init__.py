"""The three architectures, each as a top module with its datasheet and its files."""
