"""Places what goes wrong in a lowering at the setting that caused it."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from workbench.engine.errors import Finding, Invalid, UserError, findings_of

Item = TypeVar("Item")
Result = TypeVar("Result")


def refusal(message: str, *place: str | int) -> Invalid:
    return Invalid([Finding(place, message)])


def each(key: str, items: Iterable[Item], lower: Callable[[Item], Result]) -> list[Result]:
    """Lowers every item of the list at `key`, and raises the findings of all those that fail."""
    results, findings = [], []
    for index, item in enumerate(items):
        try:
            results.append(lower(item))
        except UserError as error:
            findings += [finding.under(key, index) for finding in findings_of(error)]
    if findings:
        raise Invalid(findings)
    return results
