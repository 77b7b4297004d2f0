"""The entry point: it turns every failure into a short message and an exit code."""

import json
import signal
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress

import click

from cnn_model import DtcnnWarning, InputError, ToolError
from dtcnn.commands.build import build
from dtcnn.commands.check import check
from dtcnn.commands.generate import generate
from dtcnn.commands.learn import learn
from dtcnn.commands.library import list_templates
from dtcnn.commands.prove import prove
from dtcnn.commands.run import run
from dtcnn.commands.show import show
from dtcnn.commands.study import study
from dtcnn.commands.synth import synth
from dtcnn.commands.vectors import vectors
from dtcnn.commands.verify import verify
from dtcnn.commands.words import words
from dtcnn.console import show_warning

BAD_INPUT, TOOL_FAILED, INTERRUPTED = 2, 3, 130


# As --help lists them.
COMMANDS = {
    "Work on a template": [list_templates, show, run, check, study, learn],
    "Make hardware": [generate, synth, build, words],
    "Check hardware": [verify, prove, vectors],
}


class _Grouped(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Each group under its title. A long summary wraps, where click would cut it off."""
        width = max(map(len, self.commands))
        for title, commands in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl(
                    (f"{each.name:{width}}", each.get_short_help_str(limit=sys.maxsize))
                    for each in commands
                )


@click.group(
    cls=_Grouped,
    commands=[command for commands in COMMANDS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit codes: 0 fine, 1 a mismatch or a failed check, 2 bad input, 3 a tool is missing "
    "or failed.",
)
@click.version_option(package_name="dtcnn")
def dtcnn() -> None:
    """Compile discrete-time cellular neural networks to Verilog, and check the result.

    \b
    TEMPLATE is a library name, a .toml or .tem file, a rule such as B36/S23,
    or `auto` for the rule that the input names. It may be a program too.

    \b
    Try:  dtcnn verify life --random 0.3 --size 32x24 --generations 20
    """


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    # Unwind as on Ctrl-C, so that scratch files and simulators go too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    with warnings.catch_warnings():
        warnings.simplefilter("always", DtcnnWarning)
        warnings.showwarning = show_warning()
        try:
            return _invoke(arguments)
        except click.UsageError as error:
            command = error.ctx.command_path if error.ctx else "dtcnn"
            message, code = f"{error.format_message()} See `{command} --help`.", BAD_INPUT
        except InputError as error:
            message, code = str(error), BAD_INPUT
        except MemoryError:
            message, code = "this machine has too little memory; try a smaller size", BAD_INPUT
        except (ToolError, OSError) as error:
            message, code = str(error), TOOL_FAILED
        except (click.Abort, KeyboardInterrupt):
            message, code = "interrupted", INTERRUPTED
    click.echo(f"error: {message}", err=True)
    if "--json" in arguments:
        with suppress(ToolError):  # stdout may be full; stderr already has the message
            click.echo(json.dumps({"error": message}))
    return code


def _invoke(arguments: Sequence[str]) -> int:
    try:
        return int(dtcnn.main(arguments, "dtcnn", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return 0
