"""Sets up the process, then runs the command."""

import gc
import sys


def start() -> int:
    # Importing Numba makes many long-lived objects. Garbage collection over them, as it
    # loads and again at exit, would take a third of a short run.
    gc.set_threshold(500_000)
    try:
        from dtcnn.main import main
        from dtcnn.streams import guard_streams
    except KeyboardInterrupt:
        return 130
    guard_streams()
    code = main()
    gc.freeze()
    return code


if __name__ == "__main__":
    sys.exit(start())
