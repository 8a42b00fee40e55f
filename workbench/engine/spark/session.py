"""A session on a Spark Connect server, which keeps to a budget and fails in plain words."""

import logging
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import quote

from workbench.engine.budget import Budget
from workbench.engine.errors import Stopped, UserError
from workbench.engine.spark.address import Address
from workbench.engine.spark.complaints import Unreachable, explained
from workbench.engine.words import gettext

T = TypeVar("T")

ANSWER_SECONDS = 20
LEAST_VERSION = 4
_POLL_SECONDS = 0.05
_PARTING_SECONDS = 3
# Whatever the cluster's own are, results depend on these.
_SETTINGS = {
    "spark.sql.ansi.enabled": "true",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.timestampType": "TIMESTAMP_LTZ",
    "spark.sql.decimalOperations.allowPrecisionLoss": "false",
    "spark.sql.icu.caseMappings.enabled": "true",
    "spark.sql.legacy.timeParserPolicy": "CORRECTED",
    "spark.sql.parquet.datetimeRebaseModeInRead": "CORRECTED",
    "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
    "spark.sql.parquet.writeLegacyFormat": "false",
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
    # Each rewrite that stands inside another takes a few rounds.
    "spark.sql.analyzer.maxIterations": "10000",
    # It would copy a formula to the other side of a join, among rows that it was never to see.
    "spark.sql.constraintPropagation.enabled": "false",
}


class Session:
    def __init__(self, address: Address, budget: Budget) -> None:
        self.address, self.version, self._budget = address, "", budget
        self.spark = _client(address)

    def connect(self) -> None:
        self.version = self.call(lambda: self.spark.version, ANSWER_SECONDS)
        if int(self.version.partition(".")[0]) < LEAST_VERSION:
            raise UserError(
                gettext("{name} runs Spark {version}. Tagloom needs {least}.0 or later.").format(
                    name=self.address.name, version=self.version, least=LEAST_VERSION
                )
            )
        self.call(lambda: [self.spark.conf.set(*each) for each in _SETTINGS.items()], ANSWER_SECONDS)

    def close(self) -> None:
        wait([_in_thread(self._part)], _PARTING_SECONDS if self.version else 0)

    def _part(self) -> None:
        self.spark.release_session_on_close = False
        with suppress(Exception):
            if self.version:
                self.spark.interruptAll()
                self.spark.client.release_session()
        self.spark.stop()

    def call(self, work: Callable[[], T], seconds: float | None = None) -> T:
        """On a thread of its own, so that the budget holds even if the cluster has gone silent."""
        from pyspark.errors import PySparkException

        self._budget.check()
        began, answer = time.monotonic(), _in_thread(work)
        try:
            while not wait([answer], _POLL_SECONDS).done:
                self._budget.check()
                if seconds and time.monotonic() - began > seconds:
                    raise Unreachable(self.address.name)
            return answer.result()
        except Stopped:
            wait([_in_thread(self.spark.interruptAll)], _PARTING_SECONDS)
            raise
        except PySparkException as error:
            condition, parameters = error.getCondition() or "", error.getMessageParameters() or {}
            raise explained(self.address.name, condition, parameters, str(error)) from error


def _in_thread(work: Callable[[], T]) -> Future[T]:
    answer = Future[T]()

    def run() -> None:
        try:
            answer.set_result(work())
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=run, name="spark", daemon=True).start()
    return answer


def _client(address: Address) -> Any:
    # No pandas frame is ever exchanged, and a server that is down is told of by an error.
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
    warnings.filterwarnings("ignore", r"\[RETRIES_EXCEEDED\]")
    try:
        from pyspark.logger import PySparkLogger
        from pyspark.sql.connect.client.retries import DefaultPolicy
        from pyspark.sql.connect.session import SparkSession
    except ImportError:
        raise UserError(
            gettext("Spark needs packages that are not installed. Run: {command}").format(
                command="pip install 'tagloom[spark]'"
            )
        ) from None
    # It would put users' values in the server's log.
    PySparkLogger.getLogger("SQLQueryContextLogger").setLevel(logging.CRITICAL)
    options = ";use_ssl=true" * address.uses_tls + f";token={quote(address.token, safe='')}" * bool(
        address.token
    )
    session = SparkSession(f"{address.url}/{options};user_agent=tagloom", userId="tagloom")
    # Its own patience with a server that is down lasts ten minutes.
    session.client.set_retry_policies([DefaultPolicy(max_retries=3, max_server_retry_delay=2000)])
    return session
