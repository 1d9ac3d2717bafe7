"""Helpers on a Dask cluster, which gives a lost worker's chunks to another."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any

from moot.batch.spread import Helpers
from moot.errors import MootError, UsageError
from moot.extras import require_extra

WAIT_SECONDS = 10


@contextmanager
def cluster(address: str) -> Iterator[Helpers]:
    require_extra("cluster")
    import distributed
    from distributed.comm.core import CommClosedError

    logging.getLogger("distributed").setLevel(logging.CRITICAL + 1)  # It logs a traceback for each error it raises.

    try:
        client: Any = distributed.Client(address, timeout=WAIT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot reach a Dask scheduler at {address}: {error}", field="--cluster") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
        except TimeoutError:
            raise UsageError(f"the scheduler at {address} has no workers", field="--cluster") from None
        try:
            yield Helpers(partial(client.submit, pure=False), sum(client.nthreads().values()), alongside=False)
        except (CancelledError, CommClosedError, distributed.KilledWorker, ImportError, RuntimeError) as error:
            raise MootError(
                f"--cluster: the job failed ({type(error).__name__}: {error}). Check that the scheduler is up, and "
                "that it and every worker have this moot installed. With -o, the same command goes on"
            ) from None
