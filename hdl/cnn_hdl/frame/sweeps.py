"""The three orders in which the store's words are visited: to write, for a pass, and to send."""

from collections.abc import Sequence
from typing import NamedTuple

from myhdl import always, always_comb, block

from cnn_hdl.chain.layout import Layout
from cnn_hdl.logic.arithmetic import weighted_sum
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked, Counter
from cnn_hdl.logic.countdown import Countdown, Length, counter
from cnn_hdl.logic.gates import Pins, Process
from cnn_hdl.logic.lag import Lag
from cnn_hdl.logic.word import HIGH, LOW, Word

READ_CLOCKS = 4  # from the counters to the read register


@block
def _writes(m: Pins) -> Process:
    @always_comb
    def events() -> None:
        m.not_writing.next = not m.loading and not m.running
        m.result_valid.next = m.running and m.results_came and not m.in_halo
        m.word_ready.next = ((m.load_valid and m.last_part) or m.result_valid) and not m.all_written

    @always(m.clk.posedge)
    def logic() -> None:
        m.write_valid.next = m.word_ready and not m.rst
        m.write_last.next = m.word_ready and m.last_word and not m.rst
        m.write_row_ends.next = m.last_column
        if m.not_writing:
            m.all_written.next = 0
        elif m.word_ready and m.last_word:
            m.all_written.next = 1

    return events, logic


@block
def _sends(m: Pins) -> Process:
    @always_comb
    def events() -> None:
        m.not_sending.next = not m.sending
        m.part_due.next = m.sending and m.room and not m.all_read
        m.word_sent.next = m.part_due and m.last_part
        m.pixels_due.next = m.part_due and not m.past_line

    @always(m.clk.posedge)
    def logic() -> None:
        if m.not_sending:
            m.all_read.next = 0
        elif m.word_sent and m.last_word:
            m.all_read.next = 1

    return events, logic


@block
def _past_the_end(m: Pins) -> Process:
    @always(m.clk.posedge)
    def logic() -> None:
        if m.reset or (m.enable and m.row_ends):
            m.flag.next = 0
        elif m.enable and m.line_ends:
            m.flag.next = 1

    return logic


class _Words(NamedTuple):
    """Every word of the picture, in order."""

    address: Word
    last: Word
    row_ends: Word


def results_due(circuit: Circuit, layout: Layout, round_trip: Lag) -> tuple[Word, Word]:
    """Whether a pass's results have begun to come, and whether this one is of the halo."""
    circuit.section("A pass's results come back after the stages' delay, with a torus's halo.")
    in_pass, wraps = Clocked(circuit, reset=circuit["not_running"]), layout.wraps_in(circuit)
    line_beats = layout.line_beats_in(circuit) if layout.resizable else layout.line_beats
    wrapped = round_trip.plus(layout.lag_of(*layout.halo))
    wait = wrapped.length(circuit, "wait_beats", line_beats)
    if isinstance(wait, Word):
        bounded = round_trip.length(circuit, "bounded_wait_beats", line_beats)
        assert isinstance(bounded, Word)
        wait = Clocked(circuit).register(
            "wait_length", circuit.select("due_wait", wraps, wait, bounded)
        )
    came = in_pass.sticky("results_came", counter(in_pass, "wait_count", wait).last)
    if not layout.halo[1]:
        return came, LOW
    column = counter(in_pass.when(came), "result_column", line_beats)
    in_halo = _past(in_pass, "in_halo", column, spare=2 * layout.halo[1])
    return came, circuit.and_("in_a_halo", in_halo, wraps)


def write_sweep(
    circuit: Circuit, layout: Layout, parts: int, came: Word, in_halo: Word, pictures: int = 1
) -> Word:
    """The address for each word that is loaded in `parts`, or that comes back from the stages.

    A load may bring up to so many `pictures`, and the output `write_picture` then counts them.
    """
    circuit.section("A load or a pass writes every word once, in order.")
    circuit.flags(not_writing="", result_valid="", word_ready="", all_written="")
    circuit.flags(
        "output",
        write_valid="a word is being written",
        write_last="it is the picture's last",
        write_row_ends="it is the last of its row",
    )
    loaded = Clocked(circuit, circuit["load_valid"], circuit["rst"])
    part = Counter(loaded, "load_part", parts, "beats of the port that are in this word")
    waits = circuit["not_writing"]
    if layout.resizable:  # a load brings its size only as it begins
        waits = Clocked(circuit).register("was_not_writing", waits)
    counting = Clocked(circuit, circuit["word_ready"], waits)
    address, last, row_ends = _every_word(counting, "write", layout)
    if pictures > 1:
        due = circuit.select("due", circuit["loading"], circuit.setting("pictures", pictures), HIGH)
        each = counting.when(circuit.and_("picture_ends", counting.enable, last))
        picture = Countdown(each, "picture", due)
        last = circuit.and_("ends_last_picture", last, picture.last)
        circuit.output("write_picture", Clocked(circuit).register("in_picture", picture.value))
    places = {"last_part": part.last, "last_word": last, "last_column": row_ends}
    circuit.place(_writes, results_came=came, in_halo=in_halo, **places)
    return address


def before_reading(circuit: Circuit, layout: Layout, waits: Sequence[Lag]) -> Word:
    """High until a pass's first address. Bit n of the input `enters` holds it up by `waits[n]`."""
    circuit.section("A pass that enters a later group waits for as long as the others would take.")
    in_pass, enters = (
        Clocked(circuit, reset=circuit["not_running"]),
        circuit.vector("enters", len(waits), port="input"),
    )
    line_beats = layout.line_beats_in(circuit) if layout.resizable else layout.line_beats
    held = circuit["not_running"]
    for n, wait in enumerate(waits):
        name = f"group{n + 2}"
        length = wait.length(circuit, f"{name}_beats", line_beats)
        if isinstance(length, Word):
            length = Clocked(circuit).register(f"{name}_length", length)
        is_due = in_pass.sticky(f"{name}_is_due", counter(in_pass, f"{name}_count", length).last)
        early = circuit.and_(f"{name}_waits", enters.bit(n), circuit.not_(f"{name}_early", is_due))
        held = circuit.or_("not_reading", held, early)
    circuit.output("reading_restart", Clocked(circuit).delay("was_held", held, READ_CLOCKS))
    return held


def pass_sweep(circuit: Circuit, layout: Layout, held: Word) -> Word:
    """The address to read in each clock of a pass, once it is no longer `held`."""
    circuit.section("A pass reads from the halo's top left on, and goes round until it is over.")
    rows, beats = layout.halo
    in_pass = Clocked(circuit, reset=held)

    def round_from(clocked: Clocked, name: str, length: Length, before: int, step: int) -> Word:
        """A count in steps, which starts so many `before` its end if the picture wraps."""
        if isinstance(length, int):
            first = Word.constant(-before % length * step)
            return Counter(clocked, name, length, start=first, increment=step).value
        wraps, top = layout.wraps_in(circuit), (length.top - 1) * step
        if not before:
            return Countdown(clocked, name, length, increment=step).value
        back = weighted_sum(circuit, f"{name}_halo", [(length, step)], -before * step, top=top)
        first = Clocked(circuit).register(
            f"{name}_first", circuit.select(name + "_from", wraps, back, LOW)
        )
        left = circuit.select(f"{name}_to_go", wraps, Word.constant(before), length)
        return Countdown(clocked, name, length, first, step, at_first=left).value

    lengths: tuple[Length, ...] = layout.line_beats, layout.beats, layout.height
    if layout.resizable:
        lengths = layout.line_beats_in(circuit), layout.beats_in(circuit), layout.rows_in(circuit)
    line = counter(in_pass, "line_beat", lengths[0])
    in_line = in_pass.cleared_by(circuit.or_("new_line", in_pass.reset, line.last))
    column = round_from(in_line, "read_column", lengths[1], beats, 1)
    row = round_from(in_pass.when(line.last), "row_start", lengths[2], rows, layout.beats)
    return weighted_sum(circuit, "pass_word", [(row, 1), (column, 1)])


def _every_word(counting: Clocked, name: str, layout: Layout) -> _Words:
    """Each row keeps its place in the RAM, whatever the size."""
    circuit = counting.circuit
    if not layout.resizable:
        word = Counter(counting, f"{name}_word", layout.words)
        return _Words(word.value, word.last, Counter(counting, f"{name}_column", layout.beats).last)
    column = Countdown(counting, f"{name}_column", layout.beats_in(circuit))
    each_row = counting.when(circuit.and_(f"{name}_next_row", counting.enable, column.last))
    row = Countdown(each_row, f"{name}_row", layout.rows_in(circuit), increment=layout.beats)
    address = weighted_sum(circuit, f"{name}_word", [(row.value, 1), (column.value, 1)])
    return _Words(address, circuit.and_(f"{name}_ends", column.last, row.last), column.last)


def read_sweeps(
    circuit: Circuit, layout: Layout, pass_word: Word, port_lanes: int, pack_clocks: int
) -> Word:
    """The word to read. It also delays each control, to meet that word at the read register."""
    running, plain, clocked = (
        circuit["running"],
        Clocked(circuit),
        Clocked(circuit, reset=circuit["rst"]),
    )
    parts, port_beats = layout.lanes // port_lanes, -(-layout.width // port_lanes)
    send_word, first_part, send_ends = _send_sweep(circuit, layout, parts, port_beats)

    circuit.section("The controls follow each address through the RAM.")
    reads = circuit.or_("reads", circuit["part_due"], running)
    clocked.delay("read_moves", reads, READ_CLOCKS - 1)
    plain.delay("fetched", circuit.or_("fetches", first_part, running), READ_CLOCKS - 1)
    starts = circuit.and_(
        "pass_starts", running, plain.register("was_idle", circuit["not_running"])
    )
    circuit.output("read_restart", clocked.delay("restarts", starts, READ_CLOCKS - 1))
    circuit.output("sent_valid", clocked.delay("sent", circuit["pixels_due"], READ_CLOCKS))
    circuit.output("all_sent", clocked.delay("ended", send_ends, READ_CLOCKS + pack_clocks))
    return plain.register("read_word", circuit.select("to_read", running, pass_word, send_word))


def _send_sweep(
    circuit: Circuit, layout: Layout, parts: int, port_beats: int
) -> tuple[Word, Word, Word]:
    """The address, whether this part is its word's first, and a pulse with the last of all."""
    circuit.section("A send reads each word once, and passes it on a part at a time.")
    circuit.flags(
        not_sending="",
        part_due="",
        word_sent="",
        pixels_due="the part holds pixels, and is not past its line's end",
        all_read="",
    )
    counting = Clocked(circuit, circuit["part_due"], circuit["not_sending"])
    part = Counter(counting, "send_part", parts)
    word = _every_word(counting.when(circuit["word_sent"]), "send", layout)
    past_line = LOW
    if port_beats < layout.beats * parts:
        slot = Counter(counting, "send_slot", layout.beats * parts)
        past_line = _past(counting, "past_line", slot, spare=layout.beats * parts - port_beats)
    circuit.place(_sends, last_part=part.last, last_word=word.last, past_line=past_line)
    return word.address, part.at(0), circuit.and_("send_ends", circuit["word_sent"], word.last)


def _past(clocked: Clocked, name: str, count: Counter | Countdown, spare: int) -> Word:
    """High in the last `spare` counts of each round."""
    flag, ends = (
        clocked.circuit.net(name, 1),
        {"line_ends": count.at(-spare - 1), "row_ends": count.last},
    )
    clocked.circuit.place(
        _past_the_end, flag=flag, reset=clocked.reset, enable=clocked.enable, **ends
    )
    return flag
