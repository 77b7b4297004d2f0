"""Bit slicing: the logic of a whole row of cells at once, with one bit of every cell on each net.

A simulator then takes one operation for what would be an event in each cell. Synthesis finds the
same gates either way.
"""
