"""`--scheduler`: a Dask cluster as an executor."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from typing import Any

from twopass.errors import InputError

_SECONDS_TO_CONNECT, _SECONDS_FOR_A_WORKER = 10, 30


@contextmanager
def cluster_at(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    with _client_of(address) as client:
        from distributed import KilledWorker
        from distributed.client import FutureCancelledError

        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise InputError(f"the Dask scheduler at {address} has no worker; start `dask worker {address}`") from None
        try:
            yield client.get_executor(pure=False)  # or Dask would hash every task, to share equal ones
        except (CancelledError, FutureCancelledError, KilledWorker) as error:
            cause = str(error).partition("\n")[0] or "it was lost"
            raise InputError(f"the Dask cluster at {address} failed ({cause}); the same command resumes") from None


def _client_of(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs twopass's 'dask' extra") from None
    if not address.strip():
        raise InputError("--scheduler needs an address, such as tcp://127.0.0.1:8786")
    # What Dask logs is also raised. Its event loop logs a traceback if a task ends just as it is cancelled.
    for name in ("distributed", "tornado.application"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        return Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
