"""Puts the bodies of project functions in the place of their calls, as trees and never as text."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from sqlglot import exp

from workbench.engine.errors import Invalid
from workbench.engine.language.binding import ask
from workbench.engine.language.calls import call
from workbench.engine.language.catalogue import catalogue
from workbench.engine.language.guard import guard
from workbench.engine.language.parsing import parse_formula
from workbench.engine.language.references import HERE
from workbench.engine.language.refusals import INSIDE, TOO_DEEP, did_you_mean, own_span, refusal, span_of
from workbench.engine.language.scopes import Scopes
from workbench.engine.macros import MACRO, Functions, ProjectFunction
from workbench.engine.plan import sql_table
from workbench.engine.words import cache_by_language, gettext, gettext_noop

MAX_NODES = 20_000
"""What the functions of one query may add to it. Calls within calls multiply."""
_ATOMS = (exp.Column, exp.Literal, exp.Anonymous, exp.Paren, exp.Null, exp.Boolean, exp.Cast)
_NO_VALUES = (exp.Star, exp.Distinct, exp.Order, exp.Lambda, exp.PropertyEQ, exp.Kwarg, exp.Alias)
_MODIFIERS = (exp.Window, exp.Filter, exp.WithinGroup, exp.IgnoreNulls, exp.RespectNulls)
_LINE = "line"


@dataclass(frozen=True)
class Call:
    name: str
    """`code` or `project.code`."""
    node: exp.Expr
    arguments: list[exp.Expr]


def _calls_in(tree: exp.Expr) -> Iterator[Call]:
    """Those of anything but a built-in function, each before the calls in its arguments."""
    for node in tree.find_all(exp.Anonymous, bfs=False):
        parent, name = node.parent, node.name.lower()
        if isinstance(parent, exp.Dot) and node.arg_key == "expression":
            if isinstance(parent.this, exp.Identifier | exp.Column):
                full = f"{parent.this.name.lower()}.{name}".removeprefix(f"{HERE}.")
                yield Call(full, parent, node.expressions)
        elif name not in catalogue().known and not isinstance(parent, exp.Table):
            yield Call(name, node, node.expressions)


def inline(tree: exp.Expr, functions: Functions) -> None:
    """The root stays. A call of something else is left for the guard."""
    known, room = dict(functions), MAX_NODES
    for each in reversed(list(_calls_in(tree))) if known else ():
        if function := known.get(each.name):
            room -= _replace(each, function, room)


def is_taken(name: str) -> bool:
    """Whether SQL has a meaning of its own for a call of that name."""
    keywords = ask("SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category <> 'unreserved'")
    try:
        is_plain = isinstance(parse_formula(f"{name}(1)"), exp.Anonymous)
    except Invalid:
        return True
    return name in catalogue().known or (name,) in keywords or not is_plain


def check_function(function: ProjectFunction) -> None:
    """Raises `Invalid`, with the place in the body. Types wait for a call's arguments."""
    try:
        select = exp.Select(
            expressions=[_body(function).copy()], from_=exp.From(this=exp.table_(sql_table(0)))
        )
        guard(select, Scopes({sql_table(0): function.parameters}))
    except RecursionError:
        raise refusal(gettext(TOO_DEEP)) from None


def _replace(each: Call, function: ProjectFunction, room: int) -> int:
    """Returns how many nodes it has added."""
    _check_call(each, function)
    body, span = _body(function).copy(), span_of(each.node)
    given = dict(zip(map(str.casefold, function.parameters), each.arguments, strict=True))
    uses = [(column, given[column.name.casefold()]) for column in body.find_all(exp.Column)]
    sizes = {id(argument): _size(argument) for argument in each.arguments}
    added = _size(body) + sum(sizes[id(argument)] for _, argument in uses) - sum(sizes.values())
    if added > room:
        raise refusal(
            gettext("With its functions written out, this has over {max_nodes:,} parts. Split it.").format(
                max_nodes=MAX_NODES
            ),
            span,
        )
    for node in body.walk():
        line = node.meta_get(_LINE, 1)
        node.meta.clear()
        node.meta.update(
            {
                "span": span,
                INSIDE: gettext("In the function {name}, line {line}: ").format(name=each.name, line=line),
            }
        )
    _rename_variables(body, each.arguments)
    for column, argument in uses:
        column.replace(argument.copy() if isinstance(argument, _ATOMS) else exp.Paren(this=argument.copy()))
    # A bare number in GROUP BY or ORDER BY would stand for the field at that position.
    if isinstance(body.unnest(), exp.Literal) and isinstance(each.node.parent, exp.Group | exp.Ordered):
        body = call("coalesce", body)
    each.node.replace(body)
    return added


def _check_call(each: Call, function: ProjectFunction) -> None:
    if len(each.arguments) != len(function.parameters):
        signature = f"{each.name}({', '.join(function.parameters)})"
        raise refusal(
            gettext("Call it as {signature}: it is given {count} here.").format(
                signature=signature, count=len(each.arguments)
            ),
            each.node,
        )
    for argument in each.arguments:
        if isinstance(argument, _NO_VALUES) or argument.is_star or argument.find(exp.Columns):
            raise refusal(
                gettext("Give “{name}” plain values, in the order of its parameters.").format(name=each.name),
                each.node,
            )
    if isinstance(each.node.parent, _MODIFIERS) and each.node.arg_key == "this":
        raise refusal(
            gettext("“{name}” is a project function, which takes no OVER or FILTER.").format(name=each.name),
            each.node,
        )


def _size(tree: exp.Expr) -> int:
    return sum(1 for _ in tree.walk())


def _rename_variables(body: exp.Expr, arguments: list[exp.Expr]) -> None:
    """A lambda of the body must not capture a name in the arguments."""
    taken = {name.name.casefold() for tree in (body, *arguments) for name in tree.find_all(exp.Identifier)}
    free = (name for number in count() if (name := f"tagloom_item_{number}") not in taken)
    for function in reversed(list(body.find_all(exp.Lambda, bfs=False))):
        new = {variable.name.casefold(): next(free) for variable in function.expressions}
        for word in function.find_all(exp.Identifier):
            is_key = isinstance(word.parent, exp.Dot) and word.arg_key == "expression"
            is_key |= isinstance(word.parent, exp.PropertyEQ) and word.arg_key == "this"
            if word.name.casefold() in new and not is_key:
                word.set("this", new[word.name.casefold()])


@cache_by_language(maxsize=256)
def _body(function: ProjectFunction) -> exp.Expr:
    """In brackets, with its own calls written out. Its only columns are its parameters."""
    text = function.body
    if macro := MACRO.search(text):
        raise refusal(
            gettext("A function knows only its parameters. Pass a macro as an argument."), macro.span()
        )
    body = exp.Paren(this=parse_formula(text, gettext_noop("function")))
    for node in body.walk():
        if message := _objection(node, function.parameters):
            raise refusal(message, node)
    inline(body, function.functions)
    for node in body.walk():
        outer = node.parent.meta[_LINE] if node.parent else 1
        node.meta[_LINE] = text.count("\n", 0, span[0]) + 1 if (span := own_span(node)) else outer
    return body


def _objection(node: exp.Expr, parameters: tuple[str, ...]) -> str | None:
    """Whatever could take its meaning from the query around the call."""
    names = set(map(str.casefold, parameters))
    match node:
        case exp.Query() | exp.Table() | exp.Values():
            return gettext("A function is one expression, and cannot hold a query.")
        case exp.Column() if node.table or node.name.casefold() not in names:
            name = ".".join(part.name for part in node.parts)
            return gettext("“{name}” is not one of its parameters.").format(name=name) + (
                did_you_mean(name, parameters) or " " + gettext("Add it.")
            )
        case exp.Star() if not (
            isinstance(node.parent, exp.Anonymous) and node.parent.name.lower() == "count"
        ):
            return gettext("Name each parameter that the function uses.")
        case exp.Columns() | exp.PositionalColumn() | exp.Comprehension():
            return gettext(
                "This cannot be used in a function. Name its parameters, and use list_transform for lists."
            )
        case exp.Lambda() if names & {variable.name.casefold() for variable in node.expressions}:
            return gettext(
                "A lambda's variable cannot be named like a parameter. For JSON, use json_extract."
            )
    return None
