"""The debug log: wire traffic and the steps of a job. It goes nowhere until a handler is added."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager

LOG = logging.getLogger("cuberig.debug")
LOG.setLevel(logging.DEBUG)
# Or every program that has set up logging for itself would be sent the traffic.
LOG.propagate = False


@contextmanager
def logging_to(handler: logging.Handler) -> Iterator[None]:
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    LOG.addHandler(handler)
    with closing(handler):
        try:
            yield
        finally:
            LOG.removeHandler(handler)
