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


def rows_text(grid: Rows) -> str:
    loops = [
        generate_loop("col", "WIDTH", "row_ports", _row_ports(grid)),
        generate_loop("row", "HEIGHT", "rows", _row(grid)),
    ]
    sections = [
        f"localparam WIDTH = {grid.width};\nlocalparam HEIGHT = {grid.height};",
        _stored(grid),
        _shared(grid),
        "genvar row, col;\ngenerate\n" + indent("\n\n".join(loops)) + "\nendgenerate",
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


def _row_ports(grid: Rows) -> str:
    lines = []
    for plane, bits in grid.stored.items():
        for place in range(bits):
            net, at = stored_bit(plane, place), f"col * {bits} + {place}" if bits > 1 else "col"
            lines.append(f"assign {net}[HEIGHT][col] = {plane}_in[{at}];")
        if f"{plane}_out" in grid.pins:
            word = ", ".join(f"{stored_bit(plane, n)}[0][col]" for n in reversed(range(bits)))
            lines.append(f"assign {plane}_out[col * {bits} +: {bits}] = {{{word}}};")
    return "\n".join(lines)


def _row(grid: Rows) -> str:
    pins, places = {control: control for control in grid.controls}, {}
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
            ends = zip(bit_names(port, shared.width), nets, strict=True)
            pins |= {name: f"{net}[{way}]" for name, net in ends}
    lines = [f"// {_BORDERS[grid.boundary]}"] if places else []
    lines += [f"localparam {name} = {index};" for name, index in places.items()]
    return "\n".join([*lines, instance(grid.row.name, "unit", pins)])
