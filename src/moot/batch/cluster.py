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
    from distributed.client import ClosedClientError
    from distributed.comm.core import CommClosedError

    # Dask logs a traceback for each error that it raises, and its client has a level and a handler of its own.
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    lost = MootError(f"lost the scheduler at {address}. With -o, the same command goes on", field="--cluster")

    try:
        client: Any = distributed.Client(address, timeout=WAIT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot reach a Dask scheduler at {address}: {error}", field="--cluster") from None
    with client:
        try:
            _wait_for_a_worker(client, address)
            yield Helpers(partial(client.submit, pure=False), sum(client.nthreads().values()), alongside=False)
        except (CancelledError, CommClosedError, ClosedClientError):
            raise lost from None
        except (distributed.KilledWorker, ImportError, RuntimeError, OSError) as error:
            if client.status != "running":
                raise lost from None
            raise MootError(
                f"the job failed ({type(error).__name__}: {' '.join(str(error).split())}). Check that the scheduler "
                "and every worker have this moot installed. With -o, the same command goes on",
                field="--cluster",
            ) from None


def _wait_for_a_worker(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=WAIT_SECONDS)
    except TimeoutError:
        raise UsageError(f"the scheduler at {address} has no workers", field="--cluster") from None
