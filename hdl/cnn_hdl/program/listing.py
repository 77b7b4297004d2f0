"""A sequencer's instructions as text, for the Verilog's comments, and as a manifest has them."""

from collections.abc import Mapping, Sequence

from cnn_hdl.emit.text import table_text
from cnn_hdl.interface.program_manifest import Sequenced
from cnn_hdl.logic.names import identifier
from cnn_hdl.program.instructions import Branch, Instruction, Pass
from cnn_hdl.program.memories import Memory
from cnn_hdl.program.operations import Picture


def listing(instructions: Sequence[Instruction], memory_of: Mapping[Picture, Memory]) -> str:
    rows = [("", "statement", "pass", "then")]
    rows += [
        (str(n), str(each.statement.number), _pass_text(each.work, memory_of), _branch_text(each))
        for n, each in enumerate(instructions)
    ]
    return table_text(rows, gap="  ")


def sequenced(
    instruction: Instruction,
    memory_of: Mapping[Picture, Memory],
    clocks: int,
    growth: tuple[int, int],
) -> Sequenced:
    return Sequenced(
        statement=instruction.statement.number,
        clocks=clocks,
        has_a_pass=instruction.work is not None,
        may_give_up=instruction.branch == Branch.AGAIN,
        begins=instruction.begins,
        shows=memory_of[instruction.shows].number if instruction.shows else None,
        growth=growth,
    )


def _pass_text(work: Pass | None, memory_of: Mapping[Picture, Memory]) -> str:
    def place(source: Picture | int) -> str:
        return str(source) if isinstance(source, int) else memory_of[source].name

    if work is None:
        return ""
    operands = ", ".join(f"{plane}={place(each)}" for plane, each in work.sources.items())
    targets = ", ".join(map(place, work.targets.values()))
    return f"{targets}{targets and ' = '}{identifier(work.name)}({operands})"


def _branch_text(instruction: Instruction) -> str:
    return {
        Branch.NEXT: "",
        Branch.SKIP: f"to {instruction.to} unless it changed",
        Branch.REPEAT: f"to {instruction.to}, for {instruction.count} rounds",
        Branch.AGAIN: f"to {instruction.to} if it changed",
    }[instruction.branch]
