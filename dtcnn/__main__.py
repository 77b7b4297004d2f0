"""Sets up the process, then runs the command."""

import gc
import sys


def start() -> int:
    # Imports make many long-lived objects. Garbage collection over them, as they load and again
    # at exit, would only slow a short run.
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
