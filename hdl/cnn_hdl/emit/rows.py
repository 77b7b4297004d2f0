"""The generate loop that wires an array's rows together. It holds no logic."""

from cnn_hdl.emit.grid import generate_loop, moved_index
from cnn_hdl.emit.text import indent, instance, table_text
from cnn_hdl.logic.grid import stored_bit
from cnn_hdl.logic.names import compass
from cnn_hdl.logic.slicing.rows import Rows
from cnn_hdl.logic.slicing.slicer import bit_names

_BORDERS = {
    "wrap": "Rows wrap round, as on a torus.",
    "zero-flux": "Beyond an edge, the nearest row is repeated.",
    "constant": "Every row beyond an edge is the constant element HEIGHT.",
}


# With an `assign` for each bit, Icarus takes minutes to compile a wide row.
_PARTED = """\
// One bit from each word of a row.
function [WIDTH-1:0] {plane}_bit(input [WIDTH*{bits}-1:0] words, input integer place);
    integer n;
    begin
        {plane}_bit = 0;
        for (n = 0; n < WIDTH; n = n + 1) {plane}_bit[n] = words[n * {bits} + place];
    end
endfunction
"""


def rows_text(grid: Rows) -> str:
    loops = {"row": generate_loop("row", "HEIGHT", "rows", _row(grid))}
    if leaving := [plane for plane in grid.stored if _has_words_out(grid, plane)]:
        joined = "\n".join(_word_out(plane, grid.stored[plane]) for plane in leaving)
        loops["col"] = generate_loop("col", "WIDTH", "top_row", joined)
    sections = [
        f"localparam WIDTH = {grid.width};\nlocalparam HEIGHT = {grid.height};",
        _stored(grid),
        *(_ends(grid, plane) for plane in grid.stored),
        _shared(grid),
        f"genvar {', '.join(loops)};\ngenerate\n"
        + indent("\n\n".join(loops.values()))
        + "\nendgenerate",
    ]
    return "\n\n".join(filter(None, sections))


def _stored(grid: Rows) -> str:
    names = [stored_bit(plane, n) for plane, bits in grid.stored.items() for n in range(bits)]
    return (
        "// One bit of what each cell stores, row by row, and then the row that waits to enter.\n"
        + _declared(names, "HEIGHT")
    )


def _shared(grid: Rows) -> str:
    outside = {
        name: shared.outside >> place & 1
        for shared, _ in grid.links
        for place, name in enumerate(bit_names(shared.port, shared.width))
    }
    if not outside:
        return ""
    is_bordered = grid.boundary == "constant"
    lines = [
        "// What each row works out once for the rows around it.",
        _declared(list(outside), "HEIGHT" if is_bordered else "HEIGHT-1"),
    ]
    for name, level in outside.items() if is_bordered else ():
        lines.append(f"assign {name}[HEIGHT] = {'~' * level}{grid.width}'d0;")
    return "\n".join(lines)


def _declared(names: list[str], last: str) -> str:
    return table_text([("wire [WIDTH-1:0]", name, f"[0:{last}];") for name in names])


def _ends(grid: Rows, plane: str) -> str:
    """The row that enters, and also the one that leaves if a word is just one bit."""
    bits = grid.stored[plane]
    nets = [stored_bit(plane, place) for place in range(bits)]
    if bits > 1:
        lines = [
            f"assign {net}[HEIGHT] = {plane}_bit({plane}_in, {n});" for n, net in enumerate(nets)
        ]
        return "\n".join([_PARTED.format(plane=plane, bits=bits), *lines])
    leaving = f"\nassign {plane}_out = {nets[0]}[0];" if f"{plane}_out" in grid.pins else ""
    return f"assign {nets[0]}[HEIGHT] = {plane}_in;{leaving}"


def _has_words_out(grid: Rows, plane: str) -> bool:
    return f"{plane}_out" in grid.pins and grid.stored[plane] > 1


def _word_out(plane: str, bits: int) -> str:
    word = ", ".join(f"{stored_bit(plane, place)}[0][col]" for place in reversed(range(bits)))
    return f"assign {plane}_out[col * {bits} +: {bits}] = {{{word}}};"


def _row(grid: Rows) -> str:
    """Each neighbour comes on a wire of its own. At an edge, two ports can be the same net, and
    Icarus may then take one row's `always @*` for another's, and never wake it."""
    pins, places, wires = {control: control for control in grid.controls}, {}, []
    for plane, bits in grid.stored.items():
        for port, index in ((f"{plane}_below", "row + 1"), (plane, "row")):
            for place, name in enumerate(bit_names(port, bits)):
                pins[name] = f"{stored_bit(plane, place)}[{index}]"
    for shared, inputs in grid.links:
        nets = bit_names(shared.port, shared.width)
        pins |= {net: f"{net}[row]" for net in nets}
        for down, port in inputs.items():
            way = compass(down, 0).upper()
            index, beyond = moved_index("row", "HEIGHT", down, grid.boundary)
            places[way] = f"{beyond} ? HEIGHT : {index}" if beyond else index
            for name, net in zip(bit_names(port, shared.width), nets, strict=True):
                wires.append(f"wire [WIDTH-1:0] {name} = {net}[{way}];")
                pins[name] = name
    lines = [f"// {_BORDERS[grid.boundary]}"] if places else []
    lines += [f"localparam {name} = {index};" for name, index in places.items()]
    return "\n".join([*lines, *wires, instance(grid.row.name, "unit", pins)])
