"""The lowered form of a template, and the plain arithmetic that defines its results."""
