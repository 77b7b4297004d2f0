"""The generate loop that wires an array's cells together. It holds no logic."""

from cnn_hdl.datapath.cell import Cell
from cnn_hdl.datapath.window import compass
from cnn_hdl.logic.verilog import bit_range, indent, instance, table_text

_BORDERS = {
    "wrap": "Rows and columns wrap round, as on a torus.",
    "zero-flux": "Beyond an edge, the nearest cell is repeated.",
}
_CONSTANT_BORDER = "Everything beyond an edge is the constant element CELLS + row."


def grid(cell: Cell, cell_module: str, width: int, height: int, boundary: int | str) -> str:
    """The body of the top module."""
    constant = isinstance(boundary, int)
    sections = [
        f"localparam WIDTH = {width};\nlocalparam HEIGHT = {height};\n"
        "localparam CELLS = WIDTH * HEIGHT;",
        _nets(cell, constant),
        "genvar row, col;\ngenerate\n"
        + indent(f"{_row_ports(cell)}\n\n{_cells(cell, cell_module, boundary)}")
        + "\nendgenerate",
    ]
    return "\n\n".join(sections)


def _nets(cell: Cell, constant: bool) -> str:
    stored = [("wire", bit_range(w.width), f"{w} [0:CELLS+WIDTH-1];") for w in cell.stored.values()]
    text = "// What each cell stores, row by row, and then the row that waits to enter.\n"
    text += table_text(stored)
    if cell.shared:
        last = "CELLS+HEIGHT-1" if constant else "CELLS-1"
        ports = [shared.port for shared in cell.shared.values()]
        text += "\n\n// What each cell works out once for its neighbours.\n"
        text += table_text([("wire", bit_range(p.width), f"{p} [0:{last}];") for p in ports])
    if cell.paired:
        bits = bit_range(cell.paired[1].ports[-1].width)
        text += f"\nlocalparam PAIRS = (WIDTH + 1) / 2;\nwire {bits} pair [0:HEIGHT*PAIRS-1];"
    return text


def _row_ports(cell: Cell) -> str:
    columns = {plane: f"[col * {w.width} +: {w.width}]" for plane, w in cell.stored.items()}
    lines = [f"assign {plane}[CELLS + col] = {plane}_in{at};" for plane, at in columns.items()]
    lines.append(f"assign y_out{columns['y']} = y[col];")
    return _loop("col", "WIDTH", "row_ports", "\n".join(lines))


def _cells(cell: Cell, cell_module: str, boundary: int | str) -> str:
    controls = ["clk", "rst", "shift", "step", *["u_shift"] * ("u" in cell.stored)]
    pins = {control: f"row_{control}" for control in controls}
    for plane in cell.stored:
        pins |= {f"{plane}_below": f"{plane}[HERE + WIDTH]", plane: f"{plane}[HERE]"}
    places = {}
    for shared in cell.shared.values():
        pins[str(shared.port)] = f"{shared.port}[HERE]"
        for (down, right), port in sorted(shared.inputs.items()):
            place = compass(down, right).upper()
            places[place] = _index(down, right, boundary)
            pins[str(port)] = f"{shared.port}[{place}]"
    pair = ""
    if cell.paired:
        column, combine = cell.paired[0].port, cell.paired[1].name
        places |= {
            "W": _index(0, -1, boundary),
            "E": _index(0, 1, boundary),
            "PAIR": "row * PAIRS + col / 2",
        }
        pins |= {"pair": "pair[PAIR]", "outer": f"{column}[col % 2 == 0 ? W : E]"}
        both = {"bits": f"{{{column}[E], {column}[HERE]}}", "out": "pair[PAIR]"}
        pair = f"\nif (col % 2 == 0) begin : even\n{indent(instance(combine, 'both', both))}\nend"
    indices = {"HERE": "row * WIDTH + col", **places}
    one = f"// {_BORDERS.get(str(boundary), _CONSTANT_BORDER)}\n" * bool(places)
    one += "\n".join(f"localparam {name} = {index};" for name, index in indices.items())
    one += pair + "\n" + instance(cell_module, "unit", pins)
    row = "// Simulators are slow to build a net that reaches every cell.\n"
    row += "".join(f"wire row_{control} = {control};\n" for control in controls)
    if isinstance(boundary, int):
        for shared in cell.shared.values():
            row += f"assign {shared.port}[CELLS + row] = {shared.port.width}'d{shared.outside};\n"
    return _loop("row", "HEIGHT", "rows", row + _loop("col", "WIDTH", "cols", one))


def _loop(variable: str, limit: str, label: str, body: str) -> str:
    head = f"for ({variable} = 0; {variable} < {limit}; {variable} = {variable} + 1)"
    return f"{head} begin : {label}\n{indent(body)}\nend"


def _index(down: int, right: int, boundary: int | str) -> str:
    """A neighbour's place in the nets. A constant function would be neater, but Yosys crawls."""
    places, beyond = [], []
    for at, size, by in (("row", "HEIGHT", down), ("col", "WIDTH", right)):
        moved = f"{at} {'-' if by < 0 else '+'} {abs(by)}"
        outside = f"{at} < {-by}" if by < 0 else f"{moved} >= {size}"
        if by == 0:
            places.append(at)
        elif boundary == "wrap":
            places.append(
                f"({moved}{f' + {-by} * {size}' * (by < 0)}) % {size}".replace(" 1 * ", " ")
            )
        elif boundary == "zero-flux":
            places.append(f"({outside} ? {'0' if by < 0 else f'{size} - 1'} : {moved})")
        else:
            places.append(f"({moved})")
            beyond.append(outside)
    inside = f"{places[0]} * WIDTH + {places[1]}"
    return f"{' || '.join(beyond)} ? CELLS + row : {inside}" if beyond else inside
