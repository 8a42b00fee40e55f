"""A script as its words, texts, macros, signs and comments."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import pairwise

from workbench.engine.macros import MACRO

Span = tuple[int, int]

CATALOG = "${catalog}"

# Comments nest, as in DuckDB. Deeper than this, one counts as never closed.
# Groups are atomic, not possessive: Debian 12's Python 3.11.2 matches those wrongly.
_BLOCK = reduce(lambda inner, _: rf"/\*(?>(?:(?!/\*|\*/).|{inner})*)\*/", range(5), "(?!)")
_TOKEN = re.compile(
    "|".join(
        f"(?P<{kind}>{pattern})"
        for kind, pattern in {
            "comment": rf"--[^\r\n]*|{_BLOCK}",
            "text": r"'(?>(?:[^']|'')*)'",
            "special": r"[eE]'(?>(?:[^'\\]|\\.|'')*)'|(?<!\w)\$(?P<tag>\w*)\$.*?(?:\$(?P=tag)\$|\Z)",
            "quoted": r'"(?>(?:[^"]|"")*)"',
            "macro": MACRO.pattern,
            "unclosed": r"""(?:['"]|/\*).*""",
            "number": r"[0-9]+(?:\.[0-9]+)?(?!\w)",
            "word": r"\w+",
            "sign": r"[^\s\ufeff]",
        }.items()
    ),
    re.S,
)


@dataclass(frozen=True)
class Token:
    kind: str
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def key(self) -> str:
        return self.text.upper()

    @property
    def unquoted(self) -> str:
        quote = self.text[0]
        return self.text[1:-1].replace(quote * 2, quote) if self.kind in ("text", "quoted") else self.text


@lru_cache(maxsize=4)
def tokenize(script: str) -> Sequence[Token]:
    return tuple(Token(match.lastgroup or "", match[0], match.start()) for match in _TOKEN.finditer(script))


def macros_in_force(script: str) -> list[tuple[str, Span]]:
    """Not those in comments, nor the catalog, which no run can set."""
    return [
        (macro[0], (token.start + macro.start(), token.start + macro.end()))
        for token in tokenize(script)
        if "$" in token.text and token.kind != "comment"
        for macro in MACRO.finditer(token.text)
        if macro[0] != CATALOG
    ]


@lru_cache(maxsize=64)
def names_called(sql: str) -> tuple[str, ...]:
    """Whatever stands before a bracket, as `name` or `project.name`. The project functions are among them."""
    tokens, names = [token for token in tokenize(sql) if token.kind != "comment"], list[str]()
    for at, (name, bracket) in enumerate(pairwise(tokens)):
        if bracket.text == "(" and name.kind in ("word", "quoted"):
            is_qualified = at > 1 and tokens[at - 1].text == "." and tokens[at - 2].text != CATALOG
            names.append((f"{tokens[at - 2].unquoted}." * is_qualified + name.unquoted).lower())
    return tuple(dict.fromkeys(names))
