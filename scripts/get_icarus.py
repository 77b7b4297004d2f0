"""Put one major version of Icarus in .tools/icarusVERSION. Usage: get_icarus.py VERSION"""

import sys

from conda_forge import TOOLS, install

if __name__ == "__main__":
    (version,) = sys.argv[1:]
    prefix = TOOLS / f"icarus{version}"
    if not (prefix / "bin" / "iverilog").exists():
        install(f"Icarus {version}", prefix, [f"iverilog={version}"])
