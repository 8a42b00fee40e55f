"""Where translated text meets the words that the program stores and compares."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeAlias

from django.conf import settings
from django.utils import translation
from django.utils.translation import pgettext_lazy

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

Words: TypeAlias = "StrOrPromise"
"""A text that may be lazy, and so needs `str` before it is joined or serialised."""

_TERMS = {
    "view": pgettext_lazy("term", "view"),
    "read": pgettext_lazy("term", "read"),
    "write": pgettext_lazy("term", "write"),
    "own": pgettext_lazy("term", "own"),
    "admin": pgettext_lazy("term", "admin"),
    "developer": pgettext_lazy("term", "developer"),
    "visitor": pgettext_lazy("term", "visitor"),
    "waiting": pgettext_lazy("term", "waiting"),
    "approved": pgettext_lazy("term", "approved"),
    "rejected": pgettext_lazy("term", "rejected"),
    "withdrawn": pgettext_lazy("term", "withdrawn"),
    "dataset": pgettext_lazy("term", "dataset"),
    "job": pgettext_lazy("term", "job"),
    "connection": pgettext_lazy("term", "connection"),
    "function": pgettext_lazy("term", "function"),
    "resource": pgettext_lazy("term", "resource"),
    "workflow": pgettext_lazy("term", "workflow"),
    "tag": pgettext_lazy("term", "tag"),
    "audience": pgettext_lazy("term", "audience"),
    "previews": pgettext_lazy("term", "previews"),
    "lookup table": pgettext_lazy("term", "lookup table"),
    "global parameter": pgettext_lazy("term", "global parameter"),
    "entity type": pgettext_lazy("term", "entity type"),
    "offline dataset": pgettext_lazy("term", "offline dataset"),
    "Smart ETL": pgettext_lazy("term", "Smart ETL"),
    "SQL node": pgettext_lazy("term", "SQL node"),
    "code template": pgettext_lazy("term", "code template"),
    "logical table": pgettext_lazy("term", "logical table"),
    "paused": pgettext_lazy("term", "paused"),
    "queued": pgettext_lazy("term", "queued"),
    "running": pgettext_lazy("term", "running"),
    "succeeded": pgettext_lazy("term", "succeeded"),
    "failed": pgettext_lazy("term", "failed"),
    "cancelled": pgettext_lazy("term", "cancelled"),
    "skipped": pgettext_lazy("term", "skipped"),
    "superseded": pgettext_lazy("term", "superseded"),
    "backfill": pgettext_lazy("term", "backfill"),
    "rerun": pgettext_lazy("term", "rerun"),
    "repair": pgettext_lazy("term", "repair"),
    "functions": pgettext_lazy("term", "functions"),
    "effects": pgettext_lazy("term", "effects"),
    "lists": pgettext_lazy("term", "lists"),
    "downloads": pgettext_lazy("term", "downloads"),
    "questions to outside databases": pgettext_lazy("term", "questions to outside databases"),
    "data section": pgettext_lazy("term", "data section"),
    "subject area": pgettext_lazy("term", "subject area"),
    "name": pgettext_lazy("term", "name"),
    "code": pgettext_lazy("term", "code"),
    "number": pgettext_lazy("term", "number"),
    "nodes": pgettext_lazy("term", "nodes"),
    "first": pgettext_lazy("term", "first"),
    "last": pgettext_lazy("term", "last"),
    "lowest": pgettext_lazy("term", "lowest"),
    "highest": pgettext_lazy("term", "highest"),
    "between": pgettext_lazy("term", "between"),
    "not between": pgettext_lazy("term", "not between"),
    "in": pgettext_lazy("term", "in"),
    "not in": pgettext_lazy("term", "not in"),
    "contains": pgettext_lazy("term", "contains"),
    "not contains": pgettext_lazy("term", "not contains"),
    "starts with": pgettext_lazy("term", "starts with"),
    "ends with": pgettext_lazy("term", "ends with"),
    "empty": pgettext_lazy("term", "empty"),
    "not empty": pgettext_lazy("term", "not empty"),
}


def term(word: object) -> str:
    """A stored word, such as an action, a state or the name of a model, as it stands in a sentence."""
    return str(_TERMS.get(str(word), word))


@contextmanager
def in_english() -> Iterator[None]:
    """For text that is stored, and so is read by others than the one who made the request."""
    with translation.override(settings.LANGUAGE_CODE):
        yield
