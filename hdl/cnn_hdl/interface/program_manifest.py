"""The manifests of programs. They add what a bench needs to follow each call through the taps."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from cnn_hdl.interface.manifest import FrameManifest, Json, StreamManifest, VideoManifest
from cnn_model.errors import InputError
from cnn_model.fixed import whole


@dataclass(frozen=True, kw_only=True)
class ProgramManifest(VideoManifest):
    """To its ports, a whole program is one step."""

    calls: int  # in the program's text, operators included

    @property
    def format(self) -> int:
        return max(super().format, 2)

    @property
    def steps_in_a_pass(self) -> int:
        return 1

    def to_json(self) -> Json:
        return super().to_json() | {"program": {"calls": self.calls, **self._program_keys()}}

    def _program_keys(self) -> Json:
        raise NotImplementedError

    @classmethod
    def _fields_in(cls, stored: Json) -> Json:
        return super()._fields_in(stored) | {"calls": whole(stored["program"]["calls"], "calls", 1)}

    @classmethod
    def _tapped_planes(cls, stored: Json) -> list[str]:
        return ["picture"]


class Shown(NamedTuple):
    """What one of a stream's taps shows."""

    call: int  # its place among all the calls that a run makes, from 0
    statement: int
    bits: int


@dataclass(frozen=True, kw_only=True)
class ProgramStreamManifest(ProgramManifest, StreamManifest):
    shown: list[Shown]

    def _program_keys(self) -> Json:
        return {"shown": [each._asdict() for each in self.shown]}

    @classmethod
    def _fields_in(cls, stored: Json) -> Json:
        shown = [
            Shown(*(whole(each[key], key, 0) for key in Shown._fields))
            for each in stored["program"]["shown"]
        ]
        return super()._fields_in(stored) | {"shown": shown}

    @classmethod
    def _taps_due(cls, stored: Json) -> int:
        return len(stored["program"]["shown"])


class Sequenced(NamedTuple):
    """One of a sequencer's instructions."""

    statement: int
    clocks: int
    has_a_pass: bool
    may_give_up: bool
    begins: int | None  # the call whose first pass this is, by its number in the text
    shows: int | None  # the memory to which it writes that call's result, from 1
    growth: tuple[int, int] = (0, 0)  # as `Resizing` has it, for this pass


@dataclass(frozen=True, kw_only=True)
class ProgramFrameManifest(ProgramManifest, FrameManifest):
    """There is a tap on each memory, and then one on the instruction's number."""

    identity: int
    limit: int
    closing_clocks: int
    memories: list[int]  # each one's bits for a pixel
    instructions: list[Sequenced]

    @property
    def lag(self) -> int:
        return self.pass_clocks

    def at_size(self, width: int, height: int) -> Self:
        instructions = [
            each._replace(clocks=each.clocks + self.clocks_gained(each.growth, width, height))
            if each.has_a_pass
            else each
            for each in self.instructions
        ]
        longest = max(each.clocks for each in instructions)
        return replace(
            super().at_size(width, height), instructions=instructions, pass_clocks=longest
        )

    def _program_keys(self) -> Json:
        return {
            "id": self.identity,
            "limit": self.limit,
            "closing_clocks": self.closing_clocks,
            "memories": list(self.memories),
            "instructions": [
                each._asdict() | {"growth": list(each.growth)} for each in self.instructions
            ],
        }

    @classmethod
    def _fields_in(cls, stored: Json) -> Json:
        program = stored["program"]
        memories = [whole(bits, "a memory's bits", 1) for bits in program["memories"]]
        instructions = [
            Sequenced(**each | {"growth": tuple(each.get("growth", (0, 0)))})
            for each in program["instructions"]
        ]
        if any(each.shows not in (None, *range(1, len(memories) + 1)) for each in instructions):
            raise InputError("an instruction writes to a memory that is not listed")
        return super()._fields_in(stored) | {
            "identity": whole(program["id"], "id", 0),
            **{key: whole(program[key], key, 0) for key in ("limit", "closing_clocks")},
            "memories": memories,
            "instructions": instructions,
        }

    @classmethod
    def _taps_due(cls, stored: Json) -> int:
        return len(stored["program"]["memories"]) + 1
