"""What the stream and frame architectures share: a chain of stages.

A picture flows through in *beats* of some pixels each, row by row. Each plane of a beat is one
vector of stored words, leftmost pixel lowest.
"""
