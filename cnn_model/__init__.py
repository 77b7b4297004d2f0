"""Templates, number formats, the golden model and file formats. It knows no hardware."""

from cnn_model.board import Board
from cnn_model.checks import check, check_formats
from cnn_model.checks.verdict import Verdict
from cnn_model.errors import DtcnnError, DtcnnWarning, InputError, ToolError
from cnn_model.files import check_writable, draw_board, read_board, write_animation, write_board
from cnn_model.language.template import Template
from cnn_model.learning import Learned, learn
from cnn_model.network import Network, Run
from cnn_model.programs.catalogue import load_program
from cnn_model.programs.files import save_template
from cnn_model.programs.program import Program
from cnn_model.random_boards import random_board
from cnn_model.running.trace import Trace
from cnn_model.studies import Study, study
from cnn_model.templates.catalogue import load_template, program_names, template_names

__all__ = [
    "Board",
    "DtcnnError",
    "DtcnnWarning",
    "InputError",
    "Learned",
    "Network",
    "Program",
    "Run",
    "Study",
    "Template",
    "ToolError",
    "Trace",
    "Verdict",
    "check",
    "check_formats",
    "check_writable",
    "draw_board",
    "learn",
    "load_program",
    "load_template",
    "program_names",
    "random_board",
    "read_board",
    "save_template",
    "study",
    "template_names",
    "write_animation",
    "write_board",
]
