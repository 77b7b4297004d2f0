"""Where fixed point and long time steps lead away from what a template means, and the mends."""
