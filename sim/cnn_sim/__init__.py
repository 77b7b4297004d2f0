"""Checks Verilog against the golden model with cocotb: ours with `verify`, and yours in a test."""

from typing import TYPE_CHECKING

from cnn_model.support.lazy import on_demand

if TYPE_CHECKING:
    from cnn_sim.checking.report import Mismatch, MismatchError, Report
    from cnn_sim.checking.scoreboard import Scoreboard
    from cnn_sim.devboard import BoardRun, run_on_board, verify_on_board
    from cnn_sim.drivers.pictures import PictureReader, PictureWriter
    from cnn_sim.verification import verify
else:
    __getattr__, __dir__ = on_demand(
        __name__,
        {
            "checking.report": "Mismatch MismatchError Report",
            "checking.scoreboard": "Scoreboard",
            "devboard": "BoardRun run_on_board verify_on_board",
            "drivers.pictures": "PictureReader PictureWriter",
            "verification": "verify",
        },
    )

__all__ = [
    "BoardRun",
    "Mismatch",
    "MismatchError",
    "PictureReader",
    "PictureWriter",
    "Report",
    "Scoreboard",
    "run_on_board",
    "verify",
    "verify_on_board",
]
