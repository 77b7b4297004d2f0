"""Cuts a proof at each sum, since SAT cannot show that two ways of adding agree.

Algebra shows that some of the circuit's bits are the digits of the formula's sum, and SAT then
proves the rest for every value of that sum. The algebra reads nothing but gates and their wiring.
"""
