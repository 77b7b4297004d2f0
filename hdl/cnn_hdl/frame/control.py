"""The frame engine's sequencer: it loads, runs passes over the store, and sends."""

import numpy as np
from myhdl import always, always_comb, block

from cnn_hdl.logic import gates
from cnn_hdl.logic.arithmetic import weighted_sum
from cnn_hdl.logic.circuit import Circuit
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.convert import convert
from cnn_hdl.logic.gates import Process, Signal
from cnn_hdl.logic.lookup import lookup
from cnn_hdl.logic.verilog import Module
from cnn_hdl.logic.word import LOW, Word

PLANNING_CLOCKS = 3  # before each pass, and once more to find that the run is over


@block
def _commands(
    run_wanted: Signal,
    send_wanted: Signal,
    stop_wanted: Signal,
    until_settled: Signal,
    resumes: Signal,
    give_up: Signal,
    asked: Signal,
    clk: Signal,
    rst: Signal,
    run: Signal,
    early: Signal,
    send: Signal,
    stop: Signal,
    resume: Signal,
    steps: Signal,
    in_run: Signal,
    idle: Signal,
    loading: Signal,
) -> Process:
    # A command waits its turn, so one that is given during a load follows the load.
    @always(clk.posedge)
    def logic() -> None:
        if run and not in_run and not run_wanted:
            run_wanted.next = 1
            until_settled.next = early
            resumes.next = resume
            asked.next = steps
        send_wanted.next = send or (send_wanted and (run_wanted or not idle))
        give_up.next = (give_up or stop) and loading
        stop_wanted.next = (stop_wanted or stop) and (in_run or run_wanted)
        if rst or in_run:
            run_wanted.next = 0
        if rst:
            send_wanted.next = 0
            stop_wanted.next = 0

    return logic


@block
def _sequence(
    loading: Signal,
    in_run: Signal,
    reckoning: Signal,
    planning: Signal,
    running: Signal,
    sending: Signal,
    idle: Signal,
    may_load: Signal,
    busy: Signal,
    clk: Signal,
    rst: Signal,
    load_begins: Signal,
    run_wanted: Signal,
    send_wanted: Signal,
    finished: Signal,
    counted: Signal,
    all_sent: Signal,
    sender_empty: Signal,
) -> Process:
    @always_comb
    def at_rest() -> None:
        idle.next = not (loading or in_run or sending or load_begins)

    @always_comb
    def status() -> None:
        may_load.next = idle and not run_wanted and not send_wanted
        busy.next = not idle or run_wanted or send_wanted or not sender_empty

    @always(clk.posedge)
    def logic() -> None:
        loading.next = load_begins or (loading and not counted)
        sending.next = (idle and send_wanted and not run_wanted) or (sending and not all_sent)
        in_run.next = (idle and run_wanted) or (in_run and not (planning and finished))
        reckoning.next = in_run and not running and not reckoning and not planning
        planning.next = reckoning
        running.next = (planning and not finished) or (running and not counted)
        if rst:
            loading.next = 0
            sending.next = 0
            in_run.next = 0
            reckoning.next = 0
            planning.next = 0
            running.next = 0

    return at_rest, status, logic


@block
def _account(
    done: Signal,
    clocks: Signal,
    settled: Signal,
    finished: Signal,
    active: Signal,
    phase: Signal,
    from_start: Signal,
    clk: Signal,
    rst: Signal,
    steps: Signal,
    left: Signal,
    preset: Signal,
    starts: Signal,
    resumes: Signal,
    in_run: Signal,
    running: Signal,
    loading: Signal,
    counted: Signal,
    changed: Signal,
    until_settled: Signal,
    stop_wanted: Signal,
    planned: Signal,
    active_wide: Signal,
    next_phase: Signal,
) -> Process:
    @always(clk.posedge)
    def logic() -> None:
        if in_run:
            clocks.next = clocks + 1
        elif preset:
            done.next = steps
            clocks.next = steps
        if not running:
            active.next = planned
        finished.next = left == 0 or settled or stop_wanted
        if running and counted:
            done.next = done + active_wide
            phase.next = next_phase
            from_start.next = from_start or phase == 0
            settled.next = (
                until_settled and (from_start or phase == 0) and next_phase == 0 and not changed
            )
        if starts:
            from_start.next = 0
        if rst or (starts and not resumes):
            done.next = 0
            clocks.next = 0
        if rst or starts or loading:
            settled.next = 0
        if rst or loading:
            phase.next = 0

    return logic


def control(name: str, stages: int, per_generation: int) -> Module:
    """`per_generation` is how many stages' work makes a generation."""
    circuit = Circuit()
    clk, rst, load_begins, counted, changed, all_sent = map(
        circuit.input, ("clk", "rst", "load_begins", "counted", "changed", "all_sent")
    )
    steps, command = (
        circuit.vector("steps", 32, port="input"),
        circuit.vector("command", 6, port="input"),
    )

    def nets(*names: str, port: str | None = None) -> list[Word]:
        return [circuit.net(each, 1, port=port) for each in names]

    wishes = nets("run_wanted", "send_wanted", "stop_wanted", "until_settled")
    run_wanted, send_wanted, stop_wanted, until_settled = wishes
    in_run, planning, idle, finished = nets("in_run", "planning", "idle", "finished")
    reckoning, resumes = nets("reckoning", "resumes")
    give_up = circuit.net("give_up", 1, "end the load as soon as it has to wait", "output")
    asked = circuit.vector("asked", 32, "STEPS, as it was at the run command")
    loading, running, sending, may_load, busy, settled = nets(
        "loading", "running", "sending", "may_load", "busy", "settled", port="output"
    )
    commands = *map(command.bit, range(5)), steps, in_run, idle, loading
    circuit.place(_commands, [*wishes, resumes, give_up, asked], clk, rst, *commands)
    states = [loading, in_run, reckoning, planning, running, sending, idle, may_load, busy]
    events = load_begins, run_wanted, send_wanted, finished, counted, all_sent
    circuit.place(_sequence, states, clk, rst, *events, circuit.input("sender_empty"))

    done, clocks = (circuit.vector(port, 32, port="output") for port in ("done", "clocks"))
    difference = circuit.wire("difference", asked.top, "", gates.subtract, asked, done)
    left = Clocked(circuit, clk).register("left", difference, "steps still to take")
    active = circuit.net("active", max(stages, 2), "the stages that work in this pass")
    phase = circuit.net("phase", max(per_generation - 1, 2), "steps into the generation")
    from_start = circuit.net("from_start", 1, "this run saw the generation begin")
    enough = circuit.at_least("enough", left, stages)
    planned = circuit.select("planned", enough, Word.constant(stages), left.resized(active.width))
    next_phase = LOW
    if per_generation > 1:
        planned, next_phase = _by_generations(
            circuit, planned, active, phase, until_settled, per_generation
        )
    starts = circuit.both("starts", idle, run_wanted)
    start = steps, left, command.bit(5), starts, resumes
    inputs = *start, in_run, running, loading, counted, changed, until_settled, stop_wanted
    sums = planned.resized(active.width), active.resized(32), next_phase.resized(phase.width)
    circuit.place(
        _account,
        [done, clocks, settled, finished, active, phase, from_start],
        clk,
        rst,
        *inputs,
        *sums,
    )

    # The first stages are the ones to rest, so that the last always shows what its step changed.
    resting = [
        circuit.inverse("rests", circuit.at_least("works", active, stages - n))
        for n in range(stages - 1)
    ]
    bypass = Word.join(LOW, *reversed(resting)).whole()
    circuit.output(
        "bypass", Clocked(circuit, clk).register("resting", bypass), "bit n: stage n + 1 rests"
    )
    circuit.output("generation_starts", circuit.equals("at_start", phase, 0))
    return convert(circuit, name, f"{name}: loads, runs passes over the store, and sends.")


def _by_generations(
    circuit: Circuit, planned: Word, active: Word, phase: Word, until_settled: Word, length: int
) -> tuple[Word, Word]:
    """To see a generation settle, a pass must end where the generation does."""
    rest = weighted_sum(
        circuit, "rest", [(phase, -1)], length, top=length, note="of this generation"
    )
    room = weighted_sum(
        circuit, "overshoot", [(planned, 1), (rest, -1)], 1 << 16, top=(1 << 17) - 1
    )
    cut = circuit.both("cut", until_settled, room.bit(16))
    total = weighted_sum(circuit, "reached", [(phase, 1), (active, 1)])
    sums = np.arange(total.top + 1)
    return circuit.select("planned", cut, rest, planned), lookup(
        circuit, "next_phase", total, sums, sums % length
    )
