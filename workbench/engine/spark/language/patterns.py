"""Regular expressions, from RE2's dialect into Java's. Only constant ones can be rewritten."""

import re
from contextlib import suppress

import duckdb
from sqlglot import exp

from workbench.engine.language.binding import ask, sql_of
from workbench.engine.language.calls import call as duck_call
from workbench.engine.spark.dialect import fill
from workbench.engine.spark.language.calls import Call, Rewrite
from workbench.engine.spark.language.terms import Unsupported
from workbench.engine.types import TEXT
from workbench.engine.words import gettext

_ESCAPE = r"\\(?:[pP](?:\{\^?\w+\}|\w)|x\{\w+\}|x\w\w|.)"
_TOKEN = re.compile(
    rf"(?P<escape>{_ESCAPE})|(?P<set>\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\])"
    r"|(?P<named>\(\?P?<\w+>)|(?P<flags>\(\?[a-zA-Z-]*[:)])"
    r"|(?P<same>\{(?:0|[1-9]\d*)(?:,(?:0|[1-9]\d*)?)?\}|[()|*+?^])|.",
    re.S,
)
_MEMBER = re.compile(rf"\[:\^?\w+:\]|({_ESCAPE}|.)(?:-({_ESCAPE}|.))?", re.S)
_WORD = "[0-9A-Za-z_]"
_EDGE = f"(?-i:(?<={_WORD})(?!{_WORD})|(?<!{_WORD})(?={_WORD}))"
_ESCAPES = {r"\s": r"[\t\n\f\r ]", r"\S": r"[^\t\n\f\r ]", r"\v": r"\x0b", r"\b": _EDGE}
_SAME_ESCAPE = re.compile(r"\\([dDwWAzafnrt]|x.+|[pP]([LMNPSZ]|\{[LMNPSZ][a-z]?\}))")
_SCRIPT = re.compile(r"\\([pP])\{(Han|Latin|Greek|Cyrillic|Arabic|Hebrew|Hiragana|Katakana|Hangul|Thai)\}")
# Only \n ends a line, and letter case is Unicode's.
_FLAGS = "(?du)"
# After an empty match Java goes on by half a character, if that is outside the basic plane.
_WHOLE_CHARACTER = r"(?![\uDC00-\uDFFF])"


def in_java(pattern: str) -> str:
    return "".join(map(_token, _TOKEN.finditer(pattern)))


def _token(token: re.Match[str]) -> str:
    text = token[0]
    match token.lastgroup:
        case "set":
            negated = text.startswith("[^")
            members = _MEMBER.finditer(text[1 + negated : -1])
            return f"[{'^' * negated}{''.join(map(_member, members))}]"
        case "named":
            return "("
        case "flags" if set(text[2:-1]) - set("is-"):
            raise Unsupported(gettext("“{text}” in a pattern"), text=text)
        case "flags" | "same":
            return text
    return {".": ".", "$": r"\z"}.get(text) or _character(text)


def _member(member: re.Match[str]) -> str:
    if member[1] is None:
        raise Unsupported(
            gettext("“{text}” in a pattern"), gettext("List the characters, as in [A-Za-z]."), text=member[0]
        )
    ends = [_character(each) for each in member.groups() if each]
    is_range = not re.fullmatch(r"\\[dDwWsSpP].*", member[1])
    return ("-" if is_range else r"\-").join(ends)


def _character(text: str) -> str:
    if text in _ESCAPES or _SAME_ESCAPE.fullmatch(text):
        return _ESCAPES.get(text, text)
    if script := _SCRIPT.fullmatch(text):
        return rf"\{script[1]}{{Is{script[2]}}}"
    if len(text) > 1 and (len(text) > 2 or text[1].isalnum()):
        raise Unsupported(gettext("“{text}” in a pattern"), text=text)
    return text[-1] if text[-1].isalnum() else rf"\x{{{ord(text[-1]):x}}}"


def _pattern(call: Call, options_at: int, allowed: str = "ics") -> tuple[str, str]:
    """As one group that captures nothing, and the options."""
    pattern = call.text(1)
    options = call.text(options_at) if len(call.arguments) > options_at else ""
    if set(options) - set(allowed) or {"i", "c"} <= set(options):
        raise call.unsupported(gettext("“{name}” with the options “{options}”"), options=options)
    if not _is_valid(pattern):
        raise call.unsupported(gettext("“{name}” with the invalid pattern “{pattern}”"), pattern=pattern)
    return f"(?{''.join(sorted(set(options) & set('is')))}:{in_java(pattern)})", options


def _is_valid(pattern: str) -> bool:
    """Java takes much that RE2 does not, such as looking ahead."""
    with suppress(duckdb.Error):
        return bool(
            ask(sql_of(exp.select(duck_call("regexp_matches", exp.convert(""), exp.convert(pattern)))))
        )
    return False


def _groups(pattern: str) -> int:
    return len(re.findall(r"\((?!\?)", pattern))


def _matches(call: Call) -> exp.Expr:
    call.takes(2, 3)
    pattern, _ = _pattern(call, 2)
    whole = rf"\A{pattern}\z" if call.name == "regexp_full_match" else pattern
    return fill("regexp_like(x, pattern)", x=call.as_type(0, TEXT), pattern=_FLAGS + whole)


def _extract(call: Call) -> exp.Expr:
    group = call.number(2) if call.takes(2, 4) > 2 else 0
    pattern, _ = _pattern(call, 3)
    if not 0 <= group <= min(_groups(pattern), 9):
        raise call.unsupported(gettext("“{name}” with a group {group} that the pattern lacks"), group=group)
    return fill("regexp_extract(x, pattern, n)", x=call.as_type(0, TEXT), pattern=_FLAGS + pattern, n=group)


def _replace(call: Call) -> exp.Expr:
    """Spark replaces every match, and also an empty one right after another."""
    call.takes(3, 4)
    pattern, options = _pattern(call, 3, "icsg")
    groups = _groups(pattern)
    if "g" in options:
        whole, before, first = rf"{_WHOLE_CHARACTER}(?>{pattern})(?:(?!\G)|\A)", "", 0
    else:
        whole, before, first = rf"\A((?s:.*?))({pattern})", "$1", 2

    def piece(found: re.Match[str]) -> str:
        if found[1] and found[1] in "0123456789"[: groups + 1]:
            return f"${int(found[1]) + first}"
        if found[0][0] == "\\" and found[1] != "\\":
            raise call.unsupported(gettext("“{name}” with “{text}” in the new text"), text=found[0])
        return "\\" + found[0][0]

    new = before + re.sub(r"\\(.?)|[$0-9]", piece, call.text(2), flags=re.S)
    return fill("regexp_replace(x, pattern, new)", x=call.as_type(0, TEXT), pattern=_FLAGS + whole, new=new)


PATTERNS: dict[str, Rewrite] = {
    "regexp_matches": _matches,
    "regexp_full_match": _matches,
    "regexp_extract": _extract,
    "regexp_replace": _replace,
}
