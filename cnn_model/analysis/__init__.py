"""What a quantised template's numbers imply. Hardware and fast kernels are specialised from it."""
