"""The host's side of the serial link to a board that `dtcnn build` has configured."""

from cnn_sim.devboard.verification import verify_on_board

__all__ = ["verify_on_board"]
