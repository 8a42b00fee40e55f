"""`python -m workbench.background worker|beat`: Celery, for as long as standard input stays open.

Its command holds the other end of that pipe, so even a `kill -9` of that leaves no process behind.
"""

import os
import signal
import sys
import threading
import warnings

from celery.exceptions import SecurityWarning

from workbench.celery import app

ARGUMENTS = {
    "worker": ["worker", "--pool=prefork", "--without-gossip", "--without-mingle", "--without-heartbeat"],
    "beat": ["beat"],
}


def _end_with_parent() -> None:
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    warnings.simplefilter(
        "ignore", SecurityWarning
    )  # Of running as root, which the command says in one line.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    app.start(["--quiet", *ARGUMENTS[sys.argv[1]]])
