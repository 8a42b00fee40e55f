"""Puts what DuckDB has against a tree into plain words, at the place where it belongs."""

import re

from sqlglot import exp

from workbench.engine.errors import Invalid
from workbench.engine.language.binding import Unbound
from workbench.engine.language.ducktypes import our_type
from workbench.engine.language.inference import Types
from workbench.engine.language.refusals import TOO_DEEP, did_you_mean, refusal
from workbench.engine.language.scopes import Scopes

_TYPE = re.compile(
    r"\b(?:DECIMAL\(\d+,\d+\)|(?:U?(?:TINY|SMALL|BIG|HUGE)INT|INTEGER|STRING|VARCHAR|DOUBLE|BOOLEAN|DATE"
    r"|TIMESTAMP|INTERVAL)(?:_LITERAL)?\b)"
)
_USE_CAST = "Change a type with CAST, as in CAST(field AS INTEGER)."
_PLAIN = (
    (
        r"""No function matches .* types '"?(.+?)"?\((.*)\)'\..*""",
        rf"“\1” does not work on (\2). Check what it is given. {_USE_CAST}",
    ),
    (
        r"Cannot (compare|mix) values of type (\S+) and (?:type )?(\S+).*",
        rf"Cannot \1 \2 and \3. {_USE_CAST}",
    ),
    (
        r'column "?(.+?)"? must appear in the GROUP BY.*',
        r"“\1” must be in GROUP BY, or inside an aggregate such as max().",
    ),
    (
        r'Ambiguous reference to column name "(.+?)".*',
        r"More than one table has a field “\1”. Put the table's name and a dot before it.",
    ),
    (r'Column "(.+?)" in (\w+) list not found.*', r"\2 names “\1”, but there is no such field."),
    (
        r"IGNORE NULLS is not supported.*",
        "IGNORE NULLS needs first_value, last_value, nth_value, lag or lead.",
    ),
    (r"Max expression depth.*", TOO_DEEP),
    (r'Referenced table "[^"]+\.([^"]+)" not found.*', r"Write only “\1”, or its alias, before a field."),
    (r'Referenced table "(.+?)" not found.*', r"No table in FROM is called “\1”."),
    (r"Macro (\w+)\(\) does not support the supplied arguments.*", r"“\1” takes other arguments than these."),
)


def unknown_field(column: exp.Column, scopes: Scopes) -> Invalid:
    name = ".".join(part.name for part in column.parts)
    hint = did_you_mean(column.name, scopes.names_near(column))
    if not hint and column.this.args.get("quoted"):
        hint = " Text goes in single quotes."
    return refusal(f"There is no field “{name}”.{hint}", column)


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
        return "A table of the WITH clause is used before it is defined."
    text = _TYPE.sub(lambda name: _type_word(name[0]), text).replace('"NULL"', "NULL")
    for pattern, plain in _PLAIN:
        if match := re.fullmatch(pattern, text):
            return match.expand(plain).replace("“~~”", "LIKE").replace("“~~*”", "ILIKE")
    return text[:1].upper() + text[1:].rstrip(".!") + "."


def _type_word(name: str) -> str:
    name = name.removesuffix("_LITERAL").replace("STRING", "VARCHAR")
    return str(our_type(name) or name.lower())
