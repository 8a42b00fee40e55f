"""Places what goes wrong in a lowering at the setting that caused it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from workbench.engine.errors import Finding, Invalid, UserError

Item = TypeVar("Item")
Result = TypeVar("Result")


def findings_of(error: UserError) -> list[Finding]:
    return error.findings if isinstance(error, Invalid) else [Finding((), str(error))]


def refusal(message: str, *place: str | int) -> Invalid:
    return Invalid([Finding(place, message)])


@contextmanager
def at(*place: str | int) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise Invalid(finding.under(*place) for finding in findings_of(error)) from None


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
