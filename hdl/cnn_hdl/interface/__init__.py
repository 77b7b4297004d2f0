"""What a design promises to those who drive it: the manifest, encodings and registers."""
