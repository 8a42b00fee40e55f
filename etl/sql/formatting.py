"""Lays a script out. Only blanks and the case of keywords change, so macros and comments stay as they are."""

import re
from dataclasses import dataclass

from workbench.engine.language.tokens import Token, tokenize

_INDENT = "  "
_JOIN = re.compile("LEFT|RIGHT|FULL|INNER|CROSS|NATURAL|SEMI|ANTI|OUTER|ASOF|JOIN")
_CLAUSE = re.compile("SELECT|FROM|WHERE|GROUP|HAVING|QUALIFY|WINDOW|ORDER|LIMIT|UNION|EXCEPT|INTERSECT")
# None of these can be a bare name, whose case a result would keep.
_RESERVED = re.compile(
    f"{_CLAUSE.pattern}|{_JOIN.pattern}|ALL|AND|AS|ASC|CASE|CAST|CREATE|DESC|DISTINCT|ELSE|END|FALSE|ILIKE|IN"
    "|INTO|IS|LIKE|NOT|NULL|OFFSET|ON|OR|TABLE|THEN|TRUE|USING|WHEN|WITH"
)
# The others count only in such a pair.
_PAIR = re.compile(
    r"(GROUP|ORDER|PARTITION|PARTITIONED) BY|INSERT (INTO|OVERWRITE)|IF NOT|NOT EXISTS|CREATE OR"
    r"|REPLACE TABLE|(OVER|PARTITION|VALUES|EXISTS) \("
)


@dataclass
class _Level:
    """The script, or what is in one pair of brackets."""

    indent: int
    is_query: bool
    clause: str = ""
    in_between: bool = False


def format_script(sql: str) -> str:
    tokens, levels, indent, parts = tokenize(sql), [_Level(0, True)], 0, []
    keys = ["", *(token.key for token in tokens), ""]
    for at, token in enumerate(tokens):
        before, key, after = keys[at : at + 3]
        is_name = before == "." or (before == "AS" and key not in ("SELECT", "WITH", "FROM", "VALUES"))
        is_paired = any(map(_PAIR.fullmatch, (f"{before} {key}", f"{key} {after}")))
        is_keyword = token.kind == "word" and not is_name and (is_paired or _RESERVED.fullmatch(key))
        level, previous = levels[-1], tokens[at - 1] if at else None
        start = _line_start(level, before, key if is_keyword or token.kind == "sign" else "", after, key)
        gap = sql[previous.end : token.start] if previous else ""
        if previous and _must_break(previous, token, gap):
            start = indent if start is None else start
        elif token.kind == "comment":
            start = None
        if before == ";" and (token.kind != "comment" or "\n" in gap):
            parts.append("\n\n")
            indent = 0
        elif start is not None and previous:
            parts.append("\n" + _INDENT * (indent := start))
        elif (gap or before == ",") and previous and key not in (",", ";", ")") and before != "(":
            parts.append(" ")
        parts.append(key if is_keyword else token.text)
        if key in ("(", "[", "{"):
            levels.append(_Level(indent + 1, key == "(" and after in ("SELECT", "WITH")))
        elif key in (")", "]", "}") and len(levels) > 1:
            levels.pop()
        elif key == ";":
            levels, indent = [_Level(0, True)], 0
    return "".join(parts) + "\n" * bool(tokens and tokens[-1].kind != "unclosed")


def _must_break(previous: Token, token: Token, gap: str) -> bool:
    """A comment keeps its own line, and two texts are one only across a line's end."""
    kinds = {previous.kind, token.kind}
    return any(end in gap for end in "\r\n") and ("comment" in kinds or kinds == {"text"})


def _line_start(level: _Level, before: str, keyword: str, after: str, key: str) -> int | None:
    """The indent, if a line begins here."""
    if not level.is_query:
        return None
    if keyword == ")":
        return max(level.indent - 1, 0)
    starts_join = _JOIN.fullmatch(keyword) and not _JOIN.fullmatch(before) and after != "("
    is_clause = _CLAUSE.fullmatch(keyword) and before not in ("DISTINCT", "WITHIN")
    if (
        is_clause
        or starts_join
        or keyword in ("VALUES", "PARTITIONED")
        or (keyword == "WITH" and before == "(")
    ):
        level.clause = keyword
        return level.indent
    level.in_between |= key == "BETWEEN"
    if keyword == "AND" and level.in_between:
        level.in_between = False
    elif keyword in ("AND", "OR") and level.clause in ("WHERE", "HAVING", "QUALIFY"):
        return level.indent + 1
    return level.indent + 1 if before == "," and level.clause in ("SELECT", "VALUES") else None
