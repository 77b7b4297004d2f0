"""Parts for the user's own cocotb test. They work through its handles, and import no cocotb."""
