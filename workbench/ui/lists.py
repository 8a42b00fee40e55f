"""Lists that can be searched, sorted and paged."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import django_tables2 as tables
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html

PAGE_SIZE = 25


@dataclass(frozen=True)
class Listing:
    table: tables.Table
    query: str
    is_empty: bool
    """There is nothing at all, as opposed to nothing that matches."""


def matching(objects: QuerySet, query: str, fields: Sequence[str]) -> QuerySet:
    for word in query.split()[:10]:
        objects = objects.filter(Q(*((f"{field}__icontains", word) for field in fields), _connector=Q.OR))
    return objects


def listing(
    request: HttpRequest, table_class: type[tables.Table], objects: QuerySet, search: Sequence[str]
) -> Listing:
    query = request.GET.get("q", "").strip()
    table = table_class(matching(objects, query, search))
    tables.RequestConfig(request, paginate={"per_page": PAGE_SIZE}).configure(table)
    return Listing(table, query, is_empty=not table.paginator.count and not (query and objects.exists()))


class NameColumn(tables.Column):
    """A link to the object, with its code."""

    def render(self, record: Any) -> str:
        code = record.code if record.code != record.name else ""
        return format_html(
            '<a class="fw-medium" href="{}">{}</a> <span class="code">{}</span>',
            record.get_absolute_url(),
            record.name,
            code,
        )


class TimeColumn(tables.DateTimeColumn):
    attrs = {"td": {"class": "text-nowrap"}}


class CountColumn(tables.Column):
    attrs = {"th": {"class": "number"}, "td": {"class": "number"}}

    def render(self, value: int) -> str:
        return f"{value:,}"
