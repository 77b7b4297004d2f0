"""Gives each picture a memory. Pictures of one width share, if their lives do not overlap."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from cnn_hdl.program.instructions import Branch, Instruction
from cnn_hdl.program.operations import Picture


@dataclass(eq=False)
class Memory:
    number: int
    bits: int  # for each pixel
    pictures: list[Picture] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"memory{self.number}"


def allocate(
    instructions: Sequence[Instruction],
    inputs: Collection[Picture],
    result: Picture,
    bits: int | None = None,
) -> tuple[dict[Picture, Memory], list[Picture]]:
    """Each picture's memory, and those of the inputs that must be loaded.

    A pass may write over a picture that it is the last to read, as its writes follow its reads.
    With `bits`, every memory has that width, and the inputs are all loaded, into the first ones.
    """
    live = _live_pictures(instructions, result)
    loaded = [picture for picture in inputs if bits or picture in live[0]]
    clashes: dict[Picture, set[Picture]] = defaultdict(set)
    moments = [(loaded, set(loaded))]
    for number, each in enumerate(instructions):
        if each.work is not None:
            after = set().union(*(live[n] for n in _successors(number, each)))
            moments.append((list(each.work.targets.values()), after))
    for written, others in moments:
        for picture in written:
            for other in (others | set(written)) - {picture}:
                clashes[picture].add(other)
                clashes[other].add(picture)
    memories: list[Memory] = []
    for picture in dict.fromkeys(picture for written, _ in moments for picture in written):
        width = bits or picture.encoding.bits
        free = (m for m in memories if m.bits == width and clashes[picture].isdisjoint(m.pictures))
        if (memory := next(free, None)) is None:
            memories.append(memory := Memory(len(memories) + 1, width))
        memory.pictures.append(picture)
    return {picture: memory for memory in memories for picture in memory.pictures}, loaded


def _live_pictures(instructions: Sequence[Instruction], result: Picture) -> list[set[Picture]]:
    """Before each instruction, and at the end: those whose values may still be read."""
    live: list[set[Picture]] = [*(set() for _ in instructions), {result}]
    growing = True
    while growing:
        growing = False
        for number, each in reversed(list(enumerate(instructions))):
            before = set().union(*(live[n] for n in _successors(number, each)))
            if each.work is not None:
                before = before - set(each.work.targets.values()) | set(each.work.pictures_read)
            growing |= before != live[number]
            live[number] = before
    return live


def _successors(number: int, instruction: Instruction) -> list[int]:
    return [number + 1] if instruction.branch == Branch.NEXT else [number + 1, instruction.to]
