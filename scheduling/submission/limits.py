"""Limits are checked here and not when a definition is read, so that lowering one breaks nothing stored."""

from collections.abc import Iterator

from django.conf import settings

from scheduling.submission.subject import Submission
from workbench.engine.conditions import check_depth
from workbench.engine.errors import Finding, Place, UserError


def check(subject: Submission) -> Iterator[Finding]:
    for place, condition in _groups(subject.definition.dump(), ()):
        try:
            check_depth(condition, settings.CONDITION_DEPTH)
        except UserError as error:
            yield Finding(place, str(error))


def _groups(data: object, place: Place) -> Iterator[tuple[Place, object]]:
    """The outermost groups of conditions, wherever a kind keeps them."""
    if isinstance(data, dict) and data.keys() in ({"all"}, {"any"}):
        yield place, data
    elif isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _groups(value, (*place, key))
