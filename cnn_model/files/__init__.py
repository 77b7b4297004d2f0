"""Boards in files and on terminals."""

from cnn_model.files.reading import read_board
from cnn_model.files.terminal import draw_board
from cnn_model.files.writing import check_writable, write_animation, write_board

__all__ = ["check_writable", "draw_board", "read_board", "write_animation", "write_board"]
