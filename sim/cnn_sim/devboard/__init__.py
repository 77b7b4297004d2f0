"""The host's side of the serial link to a board that `dtcnn build` has configured."""

from cnn_sim.devboard.running import BoardRun, run_on_board
from cnn_sim.devboard.verification import verify_on_board

__all__ = ["BoardRun", "run_on_board", "verify_on_board"]
