"""Checks that the universal machine flags a bad program, hangs on none, and takes the next."""

from collections.abc import Iterator, Mapping, Sequence

from cnn_hdl.interface.registers import BAD_PROGRAM, BUSY, DONE, NEW_PROGRAM, RUN
from cnn_hdl.program.instructions import Branch
from cnn_hdl.universal.record import LEVELS, OPERANDS, Opcode, Record
from cnn_sim.benches.frame_settings import ProgramSettingChecks

_END = {"opcode": Opcode.END}
_IDLE = {"opcode": Opcode.BRANCH}
_LONG_LOOP = _IDLE | {"branch": Branch.REPEAT, "count": 1 << 31}
_FEW_WORDS, _MANY_WORDS = 512, 8192  # to fill a store with: beside a picture, and built-in ones
_CLOCKS = 2000  # for a run of a few instructions that make no pass


class MachineSettingChecks(ProgramSettingChecks):
    async def _check_after_a_reset(self) -> None:
        await super()._check_after_a_reset()
        await self._engine.write("PROGRAM", 0)
        await self._expect_flag(True, "a write of PROGRAM with no new_program")

    async def _check_more(self) -> None:
        await self._run([_IDLE, _END], False, "a program that does nothing")
        await self._run([], True, "a run of an empty store")
        await self._run([_IDLE], True, "a program with no end")
        for what, fields in self._illegal_instructions():
            await self._run([_IDLE | fields, _END], True, f"an instruction with {what}")
        for register, value in (("PROGRAM", 0), ("CONTROL", NEW_PROGRAM)):
            await self._start([_LONG_LOOP, _END])
            await self._video.wait_clocks(100)
            if not await self._engine.read("STATUS") & BUSY:
                raise self._engine.model.fault("a long loop ended at once")
            await self._engine.write(register, value)
            await self._expect_the_end(True, f"a write of {value} to {register} during a run")
        await self._check_overflow()
        await super()._check_more()  # which shows that it still runs a good program

    @property
    def _record(self) -> Record:
        shape, store = self._settings.programmable, self._settings.store
        assert shape is not None and store is not None
        return Record(shape, store.memories, store.instructions)

    def _illegal_instructions(self) -> Iterator[tuple[str, dict[str, int]]]:
        record = self._record
        yield "no opcode", {"opcode": 0}
        yield "a skip backwards", {"branch": Branch.SKIP, "to": 0}
        yield "a loop forwards", {"branch": Branch.REPEAT, "to": 1}
        memory, word = record.memories + 1, (2 << record.shape.signal_frac) + 1
        too_great = {"level": LEVELS, "target": memory, "border": word}
        for plane in OPERANDS if self._thorough else OPERANDS[:1]:
            too_great |= {f"{plane}_source": memory, f"{plane}_constant": word}
        for field, value in too_great.items():
            if value < 1 << record.fields[field][0]:
                yield f"{field} = {value}", {field: value}

    async def _check_overflow(self) -> None:
        record, most = self._record, _MANY_WORDS if self._thorough else _FEW_WORDS
        if record.instructions * record.words > most:
            return self._session.skip("a full instruction store", f"it has over {most:,} words")
        full = [*[_IDLE] * (record.instructions - 1), _END]
        await self._start(full)
        await self._expect_the_end(False, "a program that fills the store", len(full))
        await self._engine.write("PROGRAM", 0)
        await self._expect_flag(True, "a word too many for the store")

    async def _start(self, program: Sequence[Mapping[str, int]]) -> None:
        record, place = self._record, self._generated.registers["PROGRAM"]
        await self._engine.write("CONTROL", NEW_PROGRAM)
        await self._video.write_words([(place, w) for each in program for w in record.packed(each)])
        await self._expect_flag(False, "new_program and some words")
        await self._engine.write("CONTROL", RUN)

    async def _run(self, program: Sequence[Mapping[str, int]], is_bad: bool, what: str) -> None:
        await self._start(program)
        await self._expect_the_end(is_bad, what)

    async def _expect_the_end(self, is_bad: bool, after: str, instructions: int = 1) -> None:
        await self._video.wait_clocks(2)
        if not await self._engine.wait(_CLOCKS * instructions) & DONE:
            raise self._engine.model.fault(f"done is low after {after}")
        await self._expect_flag(is_bad, after)

    async def _expect_flag(self, level: bool, after: str) -> None:
        await self._video.wait_clocks(2)
        if bool(await self._engine.read("STATUS") & BAD_PROGRAM) != level:
            wrong = "low" if level else "high"
            raise self._engine.model.fault(f"bad_program is {wrong} after {after}")
