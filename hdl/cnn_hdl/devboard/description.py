"""What a board says of its design, so that the host needs none of the build's flags."""

import hashlib
import json
import zlib
from dataclasses import replace
from typing import NamedTuple

from cnn_hdl.designs.design import Design, manifest_of
from cnn_hdl.devboard.protocol import Identity, check_linkable, fingerprint
from cnn_hdl.interface.manifest import ArrayManifest, FrameManifest
from cnn_hdl.interface.manifest_file import manifest_from_json
from cnn_model import InputError, Network, Program
from cnn_model.programs.files import program_toml
from cnn_model.templates.toml_writer import template_toml


class Description(NamedTuple):
    """A frame engine keeps this in a ROM."""

    manifest: FrameManifest
    subject: str  # the digest of what it was generated for, which an engine with no settings needs

    @classmethod
    def of(cls, design: Design) -> "Description":
        manifest = manifest_of(design)
        assert isinstance(manifest, FrameManifest)
        return cls(manifest, subject_digest(design.network))

    def to_bytes(self) -> bytes:
        """The lists of files and of the buses' ports are long, and of no use to a host."""
        ports = [port for port in self.manifest.ports if "_axi" not in port.name]
        manifest = replace(self.manifest, files=[], ports=ports).to_json()
        text = json.dumps({"manifest": manifest, "subject": self.subject}, separators=(",", ":"))
        return zlib.compress(text.encode(), 9)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Description":
        try:
            stored = json.loads(zlib.decompress(data))
            manifest = manifest_from_json(stored["manifest"])
            if not isinstance(manifest, FrameManifest):
                raise InputError("it is not of a frame engine")
            return cls(manifest, stored["subject"])
        except (zlib.error, ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"cannot read the board's description of its design: {error}. "
                "Build and load it again with this dtcnn."
            ) from None


def identity_of(design: Design) -> Identity:
    """Raises InputError for a design that the link cannot work."""
    manifest = manifest_of(design)
    check_linkable(manifest)
    mark = fingerprint(manifest, design.verilog.values())
    if isinstance(manifest, ArrayManifest):
        return Identity(design.width - 1, design.height - 1, mark)
    return Identity.of_engine(Description.of(design).to_bytes(), mark)


def subject_digest(subject: Network | Program) -> str:
    """The same for subjects that differ only in their names and descriptions, or a run's length."""
    if isinstance(subject, Network):
        text = template_toml(replace(subject.template, name="t", description="", steps=None))
    else:
        text = program_toml(replace(subject, name="p", description=""))
    return hashlib.sha256(json.dumps([text, vars(subject.format)]).encode()).hexdigest()[:16]
