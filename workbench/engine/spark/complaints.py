"""Puts Spark's failures in plain words."""

import re
from collections.abc import Mapping

from workbench.engine.errors import UserError
from workbench.engine.failures import BadValue, UnreadableFile
from workbench.engine.spark.dialect import RAISED
from workbench.engine.words import gettext

_TOO_LARGE = ("ARITHMETIC_OVERFLOW", "BINARY_ARITHMETIC", "CAST_OVERFLOW", "NUMERIC_VALUE", "NUMERIC_OUT_OF")
_LOST = re.compile(
    r"UNAVAILABLE|DEADLINE_EXCEEDED|RETRIES_EXCEEDED|INVALID_HANDLE\.|INVALID_CURSOR|NO_ACTIVE_S"
)
_FILE = re.compile(r"[0-9a-f]{32}\.parquet")


class Unreachable(UserError):
    def __init__(self, name: str) -> None:
        super().__init__(
            gettext(
                "The compute source {name} cannot be reached. Check that Spark is running, and try again."
            ).format(name=name)
        )


def explained(name: str, condition: str, parameters: Mapping[str, str], message: str) -> UserError:
    """`condition` is Spark's name for the kind of error, if it gave one."""
    if (raised := parameters.get("errorMessage", "")).startswith(RAISED):
        return BadValue(raised.removeprefix(RAISED))
    if condition.startswith(_TOO_LARGE):
        if not (value := parameters.get("value", "").removesuffix("BD").removesuffix("L")):
            return BadValue(gettext("A result overflows: it is too large for its type."))
        return BadValue(gettext("{value} overflows: it is too large for its type.").format(value=value))
    if condition.startswith("DATETIME_"):
        unreal = gettext("That is not a real date.")
        return BadValue(f"{unreal} {parameters.get('rangeMessage', '')}".strip())
    if condition == "SCALAR_SUBQUERY_TOO_MANY_ROWS":
        return BadValue(gettext("A subquery that stands for one value gives more than one row."))
    if condition == "PATH_NOT_FOUND":
        return UserError(
            gettext(
                "The compute source {name} cannot find {path}. Either the file is missing, or the cluster "
                "does not reach the data folder at that path. An administrator can test that."
            ).format(name=name, path=parameters.get("path"))
        )
    if condition.startswith("FAILED_READ_FILE"):
        return UnreadableFile(next(iter(_FILE.findall(message)), None))
    if not condition.startswith("_") and _LOST.search(condition or message):
        return Unreachable(name)
    if not condition and re.search("UNAUTHENTICATED|PERMISSION_DENIED", message):
        return UserError(
            gettext(
                "The compute source {name} refuses the token. An administrator must enter it again."
            ).format(name=name)
        )
    # What follows quotes the query, or lists Java's stack.
    cause = re.split(r" SQLSTATE: |\n\n|\n==", message.strip())[0][:500]
    return UserError(
        gettext("Spark failed on the compute source {name}: {cause}").format(name=name, cause=cause)
    )
