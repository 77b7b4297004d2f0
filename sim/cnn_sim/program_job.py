"""The job for a program's bench: the user's pictures, or built-in ones on which it ends."""

from cnn_hdl.interface.manifest import Manifest
from cnn_hdl.interface.runs import Request, program_start
from cnn_hdl.program.operations import Lowered
from cnn_model import Program
from cnn_model.arithmetic.system import State
from cnn_model.programs.program import blaming_lines, block_of
from cnn_model.programs.running import Endless, Execution
from cnn_sim.checking.stimulus import stimulus
from cnn_sim.runner.job import Job

_BURDEN = 8  # a picture takes many passes or stages, so fewer are tried


def program_job(
    program: Program, manifest: Manifest, request: Request, keep_frames: bool
) -> Job[Manifest]:
    ports = Lowered(program).ports

    def steps_from(start: State) -> int:
        pictures = ports.pictures_in(start)
        return sum(done.steps for done in Execution(block_of(program), program.format, pictures))

    def ends(start: State) -> bool:
        try:
            steps_from(start)
        except Endless:
            return False
        return True

    if request.for_a_program() is None:
        pictures = stimulus(ports, manifest, 1, burden=_BURDEN)
        start, *further = list(filter(ends, pictures)) or pictures
    else:
        start, further = program_start(program, ports, manifest, request), []
    with blaming_lines(program):
        return Job(manifest, ports, start, steps_from(start), keep_frames, further, program)
