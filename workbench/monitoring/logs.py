"""The server's log, as plain lines or as JSON. Whatever a worker logs during a run carries that run's id."""

import json
import logging
from datetime import UTC, datetime

_run: int | None = None
"""One for the process, which has one task at a time, so that the run's other threads see it too."""


def set_run(run: int | None) -> None:
    global _run
    _run = run


def add_run(record: logging.LogRecord) -> bool:
    run = vars(record).setdefault("run", _run)
    record.of_run = f" run={run}" if run else ""
    return True


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
            "run": getattr(record, "run", None),
            "message": record.getMessage(),
            "traceback": self.formatException(record.exc_info) if record.exc_info else None,
        }
        return json.dumps({name: value for name, value in line.items() if value is not None})
