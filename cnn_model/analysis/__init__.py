"""What a system's numbers imply. Hardware and fast kernels are specialised from it."""
