"""What the stream and frame architectures share: a chain of stages, and its video ports.

A picture flows through in *beats* of some pixels each, row by row. Each *plane* of a beat (y, u,
and for the frame engine the earlier y) is one vector of stored words, leftmost pixel lowest.
"""
