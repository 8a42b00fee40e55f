"""Refuses whatever could reach beyond the inputs, or give another result on another run."""

from collections.abc import Iterator

from sqlglot import exp

from workbench.engine.language.calls import called, divisor_of
from workbench.engine.language.catalogue import BARE_CALLS, CHANCE, CLOCK, TABLE_FUNCTIONS, ZONED, catalogue
from workbench.engine.language.refusals import TOO_DEEP, did_you_mean, refusal
from workbench.engine.language.scopes import Scopes
from workbench.engine.words import gettext, gettext_noop

_MAX_REPEATS = 8
_USE_MACRO = gettext_noop("Use the business date: DATE '${yyyy-MM-dd}', or ${bizdate}.")
_USE_SAMPLE = gettext_noop("Use the Sample operator, or hash() of a field.")
_NO_ZONES = gettext_noop(
    "Times here have no time zone. Use TIMESTAMP, or epoch_ms() to read a number as a time."
)
_ZONED_TYPES = (exp.DataType.Type.TIMESTAMPTZ, exp.DataType.Type.TIMETZ, exp.DataType.Type.TIMESTAMPLTZ)
_FOR_HIVES = {
    "nvl": "coalesce",
    "size": "len",
    "explode": "unnest",
    "collect_list": "list",
    "collect_set": "list(DISTINCT …)",
    "get_json_object": "json_extract_string",
    "date_format": "strftime",
    "to_date": "CAST(… AS DATE)",
    "unix_timestamp": "epoch",
    "from_unixtime": "epoch_ms(seconds * 1000)",
}
_STATEMENTS = (exp.DML, exp.DDL, exp.Command, exp.Describe, exp.Summarize, exp.Show, exp.Into, exp.Lock)


def guard(tree: exp.Expr, scopes: Scopes) -> None:
    for node in tree.dfs():
        if message := _objection(node, scopes):
            raise refusal(message, node)
        if _is_repeated(node) and sum(map(_is_repeated, _outwards(node))) > _MAX_REPEATS:
            raise refusal(gettext(TOO_DEEP), node)


def _is_repeated(node: exp.Expr) -> bool:
    """Whether DuckDB or a rewrite may copy it, so that each level of nesting doubles the work of binding."""
    parent = node.parent
    if not parent:
        return False
    name = called(parent)
    return name in catalogue().macros or name in catalogue().aggregates or divisor_of(parent) is node


def _outwards(node: exp.Expr | None) -> Iterator[exp.Expr]:
    while node:
        yield node
        node = node.parent


def _objection(node: exp.Expr, scopes: Scopes) -> str | None:
    match node:
        case exp.Anonymous() if isinstance(node.parent, exp.Table | exp.Lateral) and node.arg_key == "this":
            if node.name.lower() not in TABLE_FUNCTIONS:
                return gettext(
                    "“{name}” cannot be used: a query reads datasets, and no files or settings."
                ).format(name=node.name)
        case exp.Anonymous() if node.name.lower() == "age" and len(node.expressions) == 1:
            return _about_function("now", "age")
        case exp.Anonymous() if node.name.lower() not in catalogue().allowed:
            return _about_function(node.name.lower(), node.name)
        case exp.Column() if _is_bare_call(node) and not scopes.resolve(node):
            return _about_function(node.name.lower(), node.name)
        case exp.Dot(expression=exp.Func() as function):
            if isinstance(function, exp.Anonymous) and function.name.lower() not in catalogue().known:
                return gettext("There is no published function “{name}”.").format(
                    name=f"{node.this.name}.{function.name}"
                )
            return gettext("Call the function by its name alone, as in {name}(field).").format(
                name=function.name or "upper"
            )
        case exp.Placeholder() | exp.Parameter():
            return gettext("Write a parameter as ${name}.")
        case exp.TableSample():
            return gettext("A sample taken here would differ from run to run. Use the Sample operator.")
        case exp.AtTimeZone():
            return _NO_ZONES
        case exp.DataType() if node.this in _ZONED_TYPES:
            return _NO_ZONES
        case exp.Pivot() if not node.args.get("unpivot") and not _lists_values(node):
            return gettext("List the values that become fields with IN (…), or use the Pivot operator.")
        case _ if isinstance(node, _STATEMENTS):
            return gettext("Only a SELECT can be used here.")
    return None


def _is_bare_call(column: exp.Column) -> bool:
    name = column.name.lower()
    return bool(BARE_CALLS.fullmatch(name) and (name in catalogue().known or CLOCK.fullmatch(name)))


def _lists_values(pivot: exp.Pivot) -> bool:
    return all(isinstance(on, exp.In) and on.expressions for on in pivot.fields or pivot.expressions)


def _about_function(name: str, spelled: str) -> str:
    if CLOCK.fullmatch(name):
        return gettext("“{name}” reads the clock, so a rerun would give another result. {advice}").format(
            name=spelled, advice=gettext(_USE_MACRO)
        )
    if CHANCE.fullmatch(name):
        return gettext("“{name}” gives another result on every run. {advice}").format(
            name=spelled, advice=gettext(_USE_SAMPLE)
        )
    if ZONED.fullmatch(name):
        return gettext("“{name}” cannot be used. {advice}").format(name=spelled, advice=gettext(_NO_ZONES))
    if name in catalogue().known:
        return gettext("“{spelled}” cannot be used: it works on the system, and not on your data.").format(
            spelled=spelled
        )
    hint = (
        " " + gettext("Use {function}.").format(function=_FOR_HIVES[name])
        if name in _FOR_HIVES
        else did_you_mean(name, catalogue().allowed)
    )
    return gettext("There is no function “{spelled}”.{hint}").format(spelled=spelled, hint=hint)
