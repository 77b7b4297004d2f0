"""Software's side of a register map: a SystemRDL description, a C driver, and words to load."""

from cnn_hdl.export.software.driver import driver_header, driver_source
from cnn_hdl.export.software.rdl import system_rdl
from cnn_hdl.export.software.words import fingerprint, words_header
from cnn_hdl.interface.manifest import Manifest
from cnn_hdl.interface.registers import RegisterMap

__all__ = ["software_files", "software_paths", "words_header"]


def software_paths(top: str) -> list[str]:
    """In the design's folder: the description, the driver's header and its source."""
    return [f"software/{top}.{extension}" for extension in ("rdl", "h", "c")]


def software_files(manifest: Manifest, registers: RegisterMap | None) -> dict[str, str]:
    """Each file's text by its path. A design without registers has none."""
    if registers is None:
        return {}
    top = manifest.top
    origin = f'Made by {manifest.generator} from "{manifest.template}".'
    texts = (
        system_rdl(top, registers, origin),
        driver_header(top, registers, origin, fingerprint(manifest)),
        driver_source(top, registers, origin),
    )
    return dict(zip(software_paths(top), texts, strict=True))
