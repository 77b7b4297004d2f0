"""The generate loop that wires an array's cells together. It holds no logic."""

from cnn_hdl.emit.text import bit_range, indent, instance, table_text
from cnn_hdl.logic.grid import Grid
from cnn_hdl.logic.names import compass

_BORDERS = {
    "wrap": "Rows and columns wrap round, as on a torus.",
    "zero-flux": "Beyond an edge, the nearest cell is repeated.",
    "constant": "Everything beyond an edge is the constant element CELLS + row.",
}


def grid_text(grid: Grid) -> str:
    sections = [
        f"localparam WIDTH = {grid.width};\nlocalparam HEIGHT = {grid.height};\n"
        "localparam CELLS = WIDTH * HEIGHT;",
        _nets(grid),
        "genvar row, col;\ngenerate\n"
        + indent(f"{_row_ports(grid)}\n\n{_rows(grid)}")
        + "\nendgenerate",
    ]
    return "\n\n".join(sections)


def _nets(grid: Grid) -> str:
    stored = [
        ("wire", bit_range(bits), f"{p} [0:CELLS+WIDTH-1];") for p, bits in grid.stored.items()
    ]
    text = "// What each cell stores, row by row, and then the row that waits to enter.\n"
    text += table_text(stored)
    if grid.shared:
        last = "CELLS+HEIGHT-1" if grid.boundary == "constant" else "CELLS-1"
        shared = [
            ("wire", bit_range(each.width), f"{each.port} [0:{last}];") for each in grid.shared
        ]
        text += "\n\n// What each cell works out once for its neighbours.\n" + table_text(shared)
    if grid.paired:
        bits = bit_range(grid.paired[1].ports[-1].width)
        text += f"\nlocalparam PAIRS = (WIDTH + 1) / 2;\nwire {bits} pair [0:HEIGHT*PAIRS-1];"
    return text


def _row_ports(grid: Grid) -> str:
    lines = []
    for plane, bits in grid.stored.items():
        column = f"[col * {bits} +: {bits}]"
        lines.append(f"assign {plane}[CELLS + col] = {plane}_in{column};")
        if f"{plane}_out" in grid.pins:
            lines.append(f"assign {plane}_out{column} = {plane}[col];")
    return generate_loop("col", "WIDTH", "row_ports", "\n".join(lines))


def _rows(grid: Grid) -> str:
    lines = ["// Simulators are slow to build a net that reaches every cell."]
    lines += [f"wire row_{control} = {control};" for control in grid.controls]
    for shared in grid.shared if grid.boundary == "constant" else ():
        lines.append(f"assign {shared.port}[CELLS + row] = {shared.width}'d{shared.outside};")
    lines.append(generate_loop("col", "WIDTH", "cols", _cell(grid)))
    return generate_loop("row", "HEIGHT", "rows", "\n".join(lines))


def _cell(grid: Grid) -> str:
    pins = {control: f"row_{control}" for control in grid.controls}
    for plane in grid.stored:
        pins |= {f"{plane}_below": f"{plane}[HERE + WIDTH]", plane: f"{plane}[HERE]"}
    places, pairing = {}, []
    for shared in grid.shared:
        pins[shared.port] = f"{shared.port}[HERE]"
        for (down, right), port in sorted(shared.inputs.items()):
            place = compass(down, right).upper()
            places[place] = _index(down, right, grid.boundary)
            pins[port] = f"{shared.port}[{place}]"
    if grid.paired:
        column, combine = grid.paired[0].port, grid.paired[1].name
        places |= {"W": _index(0, -1, grid.boundary), "E": _index(0, 1, grid.boundary)}
        places["PAIR"] = "row * PAIRS + col / 2"
        pins |= {"pair": "pair[PAIR]", "outer": f"{column}[col % 2 == 0 ? W : E]"}
        both = {"bits": f"{{{column}[E], {column}[HERE]}}", "out": "pair[PAIR]"}
        pairing = ["if (col % 2 == 0) begin : even", indent(instance(combine, "both", both)), "end"]
    lines = [f"// {_BORDERS[grid.boundary]}"] if places else []
    for name, index in {"HERE": "row * WIDTH + col", **places}.items():
        lines.append(f"localparam {name} = {index};")
    return "\n".join([*lines, *pairing, instance(grid.cell.name, "unit", pins)])


def generate_loop(variable: str, limit: str, label: str, body: str) -> str:
    head = f"for ({variable} = 0; {variable} < {limit}; {variable} = {variable} + 1)"
    return f"{head} begin : {label}\n{indent(body)}\nend"


def _index(down: int, right: int, boundary: str) -> str:
    """A neighbour's place in the nets. A constant function would be neater, but Yosys crawls."""
    row, col = (
        moved_index("row", "HEIGHT", down, boundary),
        moved_index("col", "WIDTH", right, boundary),
    )
    inside, beyond = f"{row[0]} * WIDTH + {col[0]}", " || ".join(filter(None, (row[1], col[1])))
    return f"{beyond} ? CELLS + row : {inside}" if beyond else inside


def moved_index(at: str, size: str, by: int, boundary: str) -> tuple[str, str]:
    """The index `by` places on, and any condition under which it is past a constant boundary."""
    moved = f"{at} {'-' if by < 0 else '+'} {abs(by)}"
    outside = f"{at} < {-by}" if by < 0 else f"{moved} >= {size}"
    if by == 0:
        return at, ""
    if boundary == "wrap":
        laps = "" if by > 0 else f" + {size}" if by == -1 else f" + {-by} * {size}"
        return f"({moved}{laps}) % {size}", ""
    if boundary == "zero-flux":
        return f"({outside} ? {'0' if by < 0 else f'{size} - 1'} : {moved})", ""
    return f"({moved})", outside
