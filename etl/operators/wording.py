"""Short phrases for the faces of nodes and for remarks."""

from collections.abc import Iterable

from django.utils.translation import gettext

_LISTED = 3


def listed(names: Iterable[str]) -> str:
    names = list(names)
    named, more = ", ".join(names[:_LISTED]), len(names) - _LISTED
    return gettext("{names} and {more:,} more").format(names=named, more=more) if more > 0 else named


def shortened(text: str, length: int = 80) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"
