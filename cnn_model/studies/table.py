"""A study as tidy CSV: one row for each generation of each run."""

from cnn_model.studies.results import Results
from cnn_model.studies.trial import size_text
from cnn_model.support.atomic import PathLike, replacing

_HEADER = "template,size,boundary,seed,generation,population,density\n"


def write_table(study: Results, path: PathLike) -> None:
    name = _text_field(study.name)
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.write(_HEADER)
        for (size, boundary), runs in study.populations.items():
            cells = size[0] * size[1]
            for seed, population in zip(study.seeds, runs, strict=True):
                run = f"{name},{size_text(size)},{boundary},{seed}"
                file.writelines(
                    f"{run},{generation},{alive},{alive / cells:.9g}\n"
                    for generation, alive in enumerate(population.tolist())
                )


def _text_field(text: str) -> str:
    """One field on one line, which a spreadsheet will not take for a formula."""
    text = "".join(c if c.isprintable() else " " for c in text).strip()
    if text.startswith(("=", "+", "-", "@")):
        text = f"'{text}"
    if any(mark in text for mark in ',;"'):
        text = '"' + text.replace('"', '""') + '"'
    return text
