"""Software's side of a register map: a SystemRDL description, a C driver, and words to load."""

from collections.abc import Iterator

from cnn_hdl.export.software.driver import Define, driver_header, driver_source
from cnn_hdl.export.software.rdl import system_rdl
from cnn_hdl.export.software.words import fingerprint, words_header
from cnn_hdl.interface.manifest import Manifest, VideoManifest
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
        driver_header(top, registers, origin, _facts(manifest)),
        driver_source(top, registers, origin),
    )
    return dict(zip(software_paths(top), texts, strict=True))


def _facts(manifest: Manifest) -> Iterator[Define]:
    if isinstance(manifest, VideoManifest) and manifest.settings and manifest.settings.resizing:
        least_width, least_height = manifest.settings.resizing.smallest
        yield "MIN_WIDTH", f"{-(-least_width // manifest.lanes) * manifest.lanes}u", ""
        yield "MAX_WIDTH", f"{manifest.width}u", ""
        yield "WIDTH_STEP", f"{manifest.lanes}u", "every width is a multiple of this"
        yield "MIN_HEIGHT", f"{least_height}u", ""
        yield "MAX_HEIGHT", f"{manifest.height}u", ""
    yield "FINGERPRINT", f"0x{fingerprint(manifest):08x}u", "which a header of words must match"
