"""Puts the macros' values into a parsed tree, where they can be nothing but values."""

import re

from sqlglot import exp

from workbench.engine.errors import UserError
from workbench.engine.language.calls import called
from workbench.engine.language.parsing import BARE
from workbench.engine.language.refusals import refusal
from workbench.engine.macros import MACRO, Macros, ParameterPending
from workbench.engine.words import gettext

# With a leading zero it is a code, and stays text.
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.IntDiv, exp.Mod, exp.Neg, exp.Limit, exp.Offset)
_TAKES_UNIT = re.compile("date_?(trunc|part|diff|sub)")


def substitute(tree: exp.Expr, macros: Macros) -> None:
    for node in list(tree.find_all(exp.Literal, exp.RawString, exp.ByteString, exp.Identifier, exp.Var)):
        if not MACRO.search(node.name):
            continue
        if not isinstance(node, exp.Literal | exp.RawString) or node.arg_key == "alias":
            raise refusal(
                gettext("A macro stands for a value: write it bare, or inside plain single quotes."), node
            )
        node.replace(_literal(node, macros))


def macro_text(node: exp.Expr) -> str | None:
    """The value, if the node is a literal that a macro gave."""
    return node.meta_get("macro")


def _literal(node: exp.Expr, macros: Macros) -> exp.Expr:
    spelled = node.name.removeprefix(BARE)
    try:
        text = macros.expand(spelled)
        is_number = bool(_NUMBER.fullmatch(text)) and not isinstance(node.parent, exp.Interval)
    except ParameterPending:
        text = MACRO.sub(lambda macro: _value_or_stand_in(macro[0], node, macros), spelled)
        # DuckDB lets a string stand for a value of any type, except where it must choose an operator.
        is_number = isinstance(node.parent, _ARITHMETIC)
    except UserError as error:
        raise refusal(str(error), node) from None
    if re.search("[\0\ud800-\udfff]", text):
        raise refusal(
            gettext("The value of {spelled} has a character that cannot be used.").format(spelled=spelled),
            node,
        )
    literal = number(text) if is_number and spelled != node.name else exp.Literal.string(text)
    literal.meta.update(node.meta, macro=text)
    return literal


def _value_or_stand_in(macro: str, node: exp.Expr, macros: Macros) -> str:
    try:
        return macros.expand(macro)
    except ParameterPending:
        is_unit = node.index == 0 and node.parent and _TAKES_UNIT.fullmatch(called(node.parent) or "")
        return "day" if is_unit or isinstance(node.parent, exp.Extract) else "1"
    except UserError as error:
        raise refusal(str(error), node) from None


def number(text: str) -> exp.Expr:
    literal = exp.Literal(this=text, is_string=False)
    return exp.Paren(this=literal) if text.startswith("-") else literal
