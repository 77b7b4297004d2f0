"""What the designs for one network have in common, whatever their architecture."""

from functools import cached_property
from typing import Any

from cnn_hdl.datapath import Datapath, datapath_for
from cnn_hdl.designs.design import Design, Subject
from cnn_hdl.designs.weights_text import weights_text
from cnn_hdl.export.plain_bench.vectors import Vectors, seeded_vectors, vectors_for
from cnn_hdl.interface.encoding import Encoding
from cnn_hdl.interface.planes import planes_of
from cnn_hdl.interface.runs import Request, loadable_start
from cnn_model import InputError, Network, Program
from cnn_model.arguments import check_instance
from cnn_model.language.template import Template, default_format
from cnn_model.language.values import boundary_text
from cnn_model.network import asked_length, settling_length, system_of
from cnn_model.templates.toml_reader import read_template
from cnn_model.templates.toml_writer import template_toml


class NetworkDesign(Design):
    network: Network

    def __init__(
        self,
        network: Network,
        *,
        width: int,
        height: int,
        fuse: bool = False,
        name: str | None = None,
    ) -> None:
        if isinstance(network, Program):
            raise InputError(
                f"{network.name!r} is a program, and an array holds one template; "
                "use --arch stream or --arch frame"
            )
        check_instance(network, Network)
        super().__init__(network, width=width, height=height, fuse=fuse, name=name)
        self._system = system_of(network)
        self._datapath = self._choose_datapath()

    def _choose_datapath(self) -> Datapath:
        return datapath_for(self._system, self._prefix, self.fuse)

    @cached_property
    def _subject(self) -> Subject:
        return template_subject(self.network.template)

    def _seeded_vectors(self) -> Vectors:
        return seeded_vectors(self._system, self._manifest)

    def _vectors(self, request: Request) -> Vectors:
        manifest, pictures = self._manifest, request.for_a_network()
        start = loadable_start(self.network, manifest, pictures)
        asked = asked_length(self.network.template, request.steps, request.generations)
        if (length := manifest.possible_length(asked)) is None:
            length = settling_length(self.network, pictures)
            manifest.possible_length(length)
        return vectors_for(self._system, manifest, start, length)

    def _common_fields(self) -> dict[str, Any]:
        return super()._common_fields() | {
            "steps_per_generation": self._system.steps_per_generation,
            "steps_per_clock": self._steps_per_clock,
            "planes": planes_of(self._system, self._encodings),
            "result": self._system.result,
        }

    def _computation(self) -> tuple[str, str]:
        template, format = self.network.template, self.network.format
        return "Weights", weights_text(template, format, self._system.radius, self._template_file)

    @property
    def _stages_per_generation(self) -> int:
        """Or in an array, the clocks."""
        return 1 if self.fuse else self._system.steps_per_generation

    @property
    def _steps_per_clock(self) -> int:
        return self._system.steps_per_generation // self._stages_per_generation

    @property
    def _encodings(self) -> dict[str, Encoding]:
        return self._datapath.encodings


def template_subject(template: Template) -> Subject:
    return Subject(
        kind="Template",
        name=template.name,
        description=template.description,
        boundary=boundary_text(template.boundary),
        default_format=default_format(template),
        toml=template_toml(template),
        is_in=lambda path: read_template(path) == template,
    )
