"""Lookup tables: names for coded values."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

from django.db import transaction
from django.utils.translation import gettext, ngettext
from pydantic import AfterValidator, BeforeValidator, PlainSerializer, StringConstraints

from workbench.catalog.bin import entries
from workbench.catalog.models import BinEntry, LookupTable
from workbench.engine.definitions import Code, Definition, Description
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.engine.types import Kind, Type
from workbench.engine.values import parse_value, value_text
from workbench.projects import access, audit
from workbench.projects.models import Project, Role, User

MAX_PAIRS = 500
NAME_LENGTH = 128

Pair = tuple[str, str]


def takes_lookup(type: Type) -> bool:
    return type.kind in (Kind.TEXT, Kind.BOOLEAN) or _is_whole(type)


def _is_whole(type: Type) -> bool:
    return type.kind in (Kind.INTEGER, Kind.DECIMAL) and type.scale == 0


def _check_type(spelled: str) -> str:
    if not takes_lookup(type := Type.parse(spelled)):
        raise UserError(
            gettext("A lookup table names integer, decimal(M,0), boolean or text values, not {type}.").format(
                type=type
            )
        )
    return str(type)


def _as_pairs(codes: object) -> object:
    """A definition file has a mapping. The editor has pairs, since its codes may still repeat."""
    if not isinstance(codes, dict):
        return codes
    return [[value_text(text) if isinstance(text, bool) else text for text in pair] for pair in codes.items()]


class LookupDefinition(Definition):
    kind: Literal["lookup"]
    code: Code
    name: Annotated[str, StringConstraints(max_length=NAME_LENGTH)] = ""
    description: Description = ""
    type: Annotated[str, AfterValidator(_check_type)]
    codes: Annotated[list[Pair], BeforeValidator(_as_pairs), PlainSerializer(dict)]


def split_batch(text: str) -> list[Pair]:
    """One `code:name` a line. The name may hold colons, and what is missing is left for the check."""
    split = ([*re.split("[:：]", line, maxsplit=1), ""] for line in text.splitlines() if line.strip())
    return [(parts[0].strip(), parts[1].strip()) for parts in split]


def checked_pairs(pairs: Sequence[Pair], type: Type) -> list[Pair]:
    """The pairs with each code in its plain spelling. Findings are placed at (codes, row, 0 or 1)."""
    if not 1 <= len(pairs) <= MAX_PAIRS:
        raise Invalid(
            [
                Finding(
                    ("codes",),
                    gettext("A lookup table has 1 to {max_pairs} codes; this has {count:,}.").format(
                        max_pairs=MAX_PAIRS, count=len(pairs)
                    ),
                )
            ]
        )
    findings: list[Finding] = []
    seen: tuple[dict[str, int], ...] = ({}, {})
    for row, pair in enumerate(pairs):
        for side, what in enumerate((gettext("code value"), gettext("code name"))):
            try:
                text = _checked_text(pair[side], what)
                text = text if side else value_text(parse_value(text, type))
                if (first := seen[side].setdefault(text, row)) != row:
                    raise UserError(
                        gettext("The {what} “{text}” is also in row {first}.").format(
                            what=what, text=text, first=first + 1
                        )
                    )
            except UserError as error:
                findings.append(Finding(("codes", row, side), str(error)))
    if findings:
        raise Invalid(findings)
    return list(zip(*seen, strict=True))


def _checked_text(text: str, what: str) -> str:
    if not text.strip():
        raise UserError(gettext("Enter a {what}.").format(what=what))
    if len(text) > NAME_LENGTH:
        raise UserError(
            gettext("A {what} has at most {name_length} characters.").format(
                what=what, name_length=NAME_LENGTH
            )
        )
    return text.strip()


def fits(lookup: LookupTable, type: Type) -> bool:
    own = Type.parse(lookup.type)
    return own == type or (_is_whole(own) and _is_whole(type))


def check_fits(lookup: LookupTable, type: Type) -> None:
    if not fits(lookup, type):
        raise UserError(
            gettext("The lookup table “{lookup}” names {lookup_type} values, and these are {type}.").format(
                lookup=lookup, lookup_type=lookup.type, type=type
            )
        )


@transaction.atomic
def save_lookup(
    user: User, project: Project, definition: LookupDefinition, stamp: int | None = None
) -> LookupTable:
    """`stamp` is that of the table as it was opened, and 0 for a new one."""
    access.require_role(user, project, Role.DEVELOPER)
    pairs = checked_pairs(definition.codes, Type.parse(definition.type))
    lookup = project.lookup_tables.filter(code=definition.code).first()
    lookup = lookup or LookupTable(project=project, code=definition.code, type=definition.type)
    if stamp not in (None, lookup.stamp):
        raise UserError(
            gettext("Someone else saved this lookup table after you opened it. Open it again to see theirs.")
        )
    if lookup.pk and not fits(lookup, Type.parse(definition.type)) and (note := lookup.notes.first()):
        raise Invalid(
            [
                Finding(
                    ("type",),
                    gettext(
                        "The type stays {type} while the field {field} of {dataset} uses this table."
                    ).format(type=lookup.type, field=note.name, dataset=note.dataset),
                )
            ]
        )
    if lookup.pk and lookup_definition(lookup) == definition:
        return lookup
    lookup.name, lookup.description = definition.name or definition.code, definition.description
    lookup.type, lookup.pairs, lookup.stamp = definition.type, pairs, lookup.stamp + 1
    lookup.save()
    audit.record(user, project, f"Saved the lookup table {lookup.code}")
    return lookup


def lookup_definition(lookup: LookupTable) -> LookupDefinition:
    return LookupDefinition(
        kind="lookup",
        code=lookup.code,
        name="" if lookup.name == lookup.code else lookup.name,
        description=lookup.description,
        type=lookup.type,
        codes=lookup.pairs,
    )


@transaction.atomic
def delete_lookup(user: User, lookup: LookupTable) -> None:
    access.require_role(user, lookup.project, Role.DEVELOPER)
    if uses := lookup.notes.count():
        raise UserError(
            ngettext(
                "“{lookup}” cannot be deleted while {count} field uses it.",
                "“{lookup}” cannot be deleted while {count} fields use it.",
                uses,
            ).format(count=uses, lookup=lookup)
        )
    audit.record(user, lookup.project, f"Deleted the lookup table {lookup.code}")
    entry = BinEntry(project=lookup.project, kind=BinEntry.LOOKUP, code=lookup.code, codes=[lookup.code])
    entry.name, entry.deleted_by = lookup.name, user
    entries.put(entry, [], LookupTable.objects.filter(pk=lookup.pk))
