"""What every frame engine has around its store: the load, the send and the settings."""

from dataclasses import dataclass, replace

from cnn_hdl.buses.settings import taken
from cnn_hdl.chain.chain import Link
from cnn_hdl.designs.settable import Settable
from cnn_hdl.designs.video_ends import VideoEnds
from cnn_hdl.frame.sweeps import READ_CLOCKS
from cnn_hdl.logic.clocked import Clocked
from cnn_hdl.logic.lag import Lag
from cnn_hdl.logic.word import Word


@dataclass(frozen=True)
class FrameShell:
    """It meets the registers and the sequencer by the names of their ports."""

    ends: VideoEnds
    settable: Settable

    def receive(self, clocked: Clocked) -> Link:
        """The link has the size of the picture that is stored, and the parameters of the run."""
        circuit, sizes = clocked.circuit, self.settable.sizes
        asked = self.settable.asked_size(circuit, self.ends.prefix)
        link = self.ends.receive(clocked, Lag(), asked, may_begin=circuit["may_load"], room=1)
        settings = {}
        if sizes:
            circuit.section("A picture keeps the size that it was loaded at.")
            loading = clocked.when(circuit["received_restart"])
            for name, word in link.settings.items():
                first = Word.constant(sizes.after_a_reset[name])
                settings[name] = loading.drive(circuit.net(name, word.top), word, first)
        if parameters := self.settable.asked_numbers(circuit):
            circuit.section("A run keeps the parameters that it began with.")
            settings |= taken(circuit, circuit["run_starts"], parameters)
        return replace(link, settings=settings)

    def send(self, clocked: Clocked, pixels: Word, late: int = 0) -> None:
        """The pixels come so many clocks `late` after a memory's read register."""
        circuit, pins = clocked.circuit, {}
        if self.settable.sizes:
            pins = {name: circuit[name] for name in ("beats", "rows")}
            pins["restart"] = circuit.not_("not_sending", circuit["sending"])
        valid = clocked.delay("selected_valid", circuit["sent_valid"], late)
        self.ends.send(clocked, pixels, valid, READ_CLOCKS + 1 + late, **pins)
