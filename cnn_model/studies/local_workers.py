"""A pool of local worker processes, which stop as soon as the `with` block or the parent ends."""

import _thread
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from cnn_model.errors import ToolError
from cnn_model.fixed import whole
from cnn_model.support.machine import cores

T = TypeVar("T")

_GRACE_SECONDS = 2  # for a task to stop its simulator and remove its scratch files
_working, _dismissed = threading.Event(), threading.Event()  # these are used in the workers


@contextmanager
def local_workers(count: int | None = None) -> Iterator[Executor]:
    """One worker for each core by default. They are started on demand."""
    count = cores() if count is None else whole(count, "workers", 1, 1024)
    context = multiprocessing.get_context("spawn")  # a fork would copy the locks of other threads
    lifeline, our_end = context.Pipe(duplex=False)
    pool = _Pool(count, context, _start_worker, (lifeline,))
    try:
        yield pool
    except BrokenExecutor:
        raise ToolError(
            "a worker died, perhaps for lack of memory; try again with fewer --workers"
        ) from None
    finally:
        our_end.close()
        pool.shutdown(cancel_futures=True)
        lifeline.close()


class _Pool(ProcessPoolExecutor):
    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        """Workers start here and inherit the blocked SIGINT, so Ctrl-C reaches only the parent."""
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            return super().submit(_unless_dismissed, fn, *args, **kwargs)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _start_worker(lifeline: Connection) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    threading.Thread(target=_end_with, args=(lifeline,), daemon=True).start()


def _end_with(lifeline: Connection) -> None:
    """Stop this worker when the pipe closes: the parent has left the `with` block, or died."""
    lifeline.poll(None)
    _dismissed.set()
    if _working.is_set():
        _thread.interrupt_main()
    time.sleep(_GRACE_SECONDS)
    os._exit(1)


def _unless_dismissed(task: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
    _working.set()
    try:
        if _dismissed.is_set():
            raise KeyboardInterrupt
        return task(*args, **kwargs)
    finally:
        _working.clear()
