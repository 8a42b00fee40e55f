"""Puts what DuckDB has against a tree into plain words, at the place where it belongs."""

import re

from sqlglot import exp

from workbench.engine.errors import Invalid
from workbench.engine.language.binding import Unbound
from workbench.engine.language.ducktypes import our_type
from workbench.engine.language.inference import Types
from workbench.engine.language.refusals import TOO_DEEP, did_you_mean, refusal
from workbench.engine.language.scopes import Scopes
from workbench.engine.words import gettext, gettext_noop

_TYPE = re.compile(
    r"\b(?:DECIMAL\(\d+,\d+\)|(?:U?(?:TINY|SMALL|BIG|HUGE)INT|INTEGER|STRING|VARCHAR|DOUBLE|BOOLEAN|DATE"
    r"|TIMESTAMP|INTERVAL)(?:_LITERAL)?\b)"
)
_PLAIN = (
    (
        r"""No function matches .* types '"?(.+?)"?\((.*)\)'\..*""",
        gettext_noop(
            "“{1}” does not work on ({2}). Check what it is given. "
            "Change a type with CAST, as in CAST(field AS INTEGER)."
        ),
    ),
    (
        r"Cannot compare values of type (\S+) and (?:type )?(\S+).*",
        gettext_noop("Cannot compare {1} and {2}. Change a type with CAST, as in CAST(field AS INTEGER)."),
    ),
    (
        r"Cannot mix values of type (\S+) and (?:type )?(\S+).*",
        gettext_noop("Cannot mix {1} and {2}. Change a type with CAST, as in CAST(field AS INTEGER)."),
    ),
    (
        r'column "?(.+?)"? must appear in the GROUP BY.*',
        gettext_noop("“{1}” must be in GROUP BY, or inside an aggregate such as max()."),
    ),
    (
        r'Ambiguous reference to column name "(.+?)".*',
        gettext_noop("More than one table has a field “{1}”. Put the table's name and a dot before it."),
    ),
    (
        r'Column "(.+?)" in (\w+) list not found.*',
        gettext_noop("{2} names “{1}”, but there is no such field."),
    ),
    (
        r"IGNORE NULLS is not supported.*",
        gettext_noop("IGNORE NULLS needs first_value, last_value, nth_value, lag or lead."),
    ),
    (r"Max expression depth.*", TOO_DEEP),
    (
        r'Referenced table "[^"]+\.([^"]+)" not found.*',
        gettext_noop("Write only “{1}”, or its alias, before a field."),
    ),
    (r'Referenced table "(.+?)" not found.*', gettext_noop("No table in FROM is called “{1}”.")),
    (
        r"Macro (\w+)\(\) does not support the supplied arguments.*",
        gettext_noop("“{1}” takes other arguments than these."),
    ),
)


def unknown_field(column: exp.Column, scopes: Scopes) -> Invalid:
    name = ".".join(part.name for part in column.parts)
    hint = did_you_mean(column.name, scopes.names_near(column))
    if not hint and column.this.args.get("quoted"):
        hint = " " + gettext("Text goes in single quotes.")
    return refusal(gettext("There is no field “{name}”.{hint}").format(name=name, hint=hint), column)


def explain(error: Unbound, tree: exp.Expr, types: Types) -> Invalid:
    said = str(error)
    names = [name.lower() for name in re.findall(r'(?:[Cc]olumn|name|named|table) "(.+?)"', said)[-1:]]
    columns = tree.find_all(exp.Column, bfs=False)
    named = [
        column
        for column in columns
        if any(name.lower() in names for name in (column.name, column.table, f"{column.db}.{column.table}"))
    ]
    if re.search("Referenced column|does not have a column", said):
        for column in named:
            if not types.scopes.resolve(column):
                return unknown_field(column, types.scopes)
    if "Ambiguous" in said:
        named = [column for column in named if not column.table]
    return refusal(plain(said), named[0] if named else _culprit(said, tree, types))


def _culprit(said: str, tree: exp.Expr, types: Types) -> exp.Expr | None:
    """The innermost expression of which DuckDB says the same when it stands alone."""
    for node in reversed(list(tree.find_all(exp.Func, exp.Binary, exp.Unary, exp.Predicate))):
        try:
            types.bind(node)
        except Unbound as error:
            if str(error) == said:
                return node
    return None


def plain(said: str) -> str:
    text = re.sub(r"^[\w ]+ Error: ", "", said)
    if re.search(r"tagloom_with_\d+", text):
        return gettext("A table of the WITH clause is used before it is defined.")
    text = _TYPE.sub(lambda name: _type_word(name[0]), text).replace('"NULL"', "NULL")
    for pattern, plain in _PLAIN:
        if match := re.fullmatch(pattern, text):
            return (
                gettext(plain).format("", *match.groups()).replace("“~~”", "LIKE").replace("“~~*”", "ILIKE")
            )
    return text[:1].upper() + text[1:].rstrip(".!") + "."


def _type_word(name: str) -> str:
    name = name.removesuffix("_LITERAL").replace("STRING", "VARCHAR")
    return str(our_type(name) or name.lower())
