"""The workers of a Dask cluster, as an executor."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from typing import Any

from cnn_model.errors import InputError, ToolError, warn


@contextmanager
def cluster_workers(address: str) -> Iterator[Executor]:
    """On exit, work that has not started is cancelled. The cluster keeps running."""
    with _connect(address) as client:
        from distributed import KilledWorker

        if not client.nthreads():
            warn(f"the cluster at {address} has no workers yet, so the study waits for one")
        try:
            yield client.get_executor(pure=False)
        except (CancelledError, KilledWorker):
            raise ToolError(
                f"the cluster at {address} lost a run: its scheduler or its workers stopped"
            ) from None
        except ImportError as error:
            raise ToolError(f"every worker needs this version of dtcnn: {error}") from None


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise ToolError(
            "--scheduler needs Dask. Install it with `pip install 'dtcnn[cluster]'`."
        ) from None
    # Dask logs a traceback for each failure that it also raises.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        return Client(address, set_as_default=False)  # type: ignore[no-untyped-call,unused-ignore]
    except ValueError:
        raise InputError(
            f"{address!r} is not a scheduler's address, such as tcp://HOST:8786"
        ) from None
    except (OSError, RuntimeError) as error:
        raise ToolError(f"no Dask scheduler answers at {address}: {error}") from None
