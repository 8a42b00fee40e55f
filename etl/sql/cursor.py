"""Reads a statement's tokens from left to right."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from etl.sql.statements import Fault, Name
from workbench.engine.language.tokens import Span, Token
from workbench.ui.words import Words

T = TypeVar("T")


class Cursor:
    def __init__(self, tokens: Sequence[Token], at: int) -> None:
        self.tokens, self.at = tokens, at

    @property
    def is_done(self) -> bool:
        return self.at == len(self.tokens)

    def key(self, ahead: int = 0) -> str:
        at = self.at + ahead
        return self.tokens[at].key if at < len(self.tokens) else ""

    def since(self, start: int) -> Span:
        return self.tokens[start].start, self.tokens[self.at - 1].end

    def skip(self, words: str) -> bool:
        """Passes them if they all come next."""
        found = all(self.key(ahead) == word for ahead, word in enumerate(words.split()))
        self.at += len(words.split()) * found
        return found

    def expect(self, sign: str, wanted: Words = "") -> None:
        if not self.skip(sign):
            raise self.unexpected(wanted or f"“{sign}”")

    def take(self, wanted: Words, *kinds: str) -> Token:
        if self.is_done or self.tokens[self.at].kind not in kinds:
            raise self.unexpected(wanted)
        self.at += 1
        return self.tokens[self.at - 1]

    def name(self, wanted: Words = _("a field's name")) -> Name:
        token = self.take(wanted, "word", "quoted")
        return Name(token.unquoted, token.span)

    def listed(self, item: Callable[[], T]) -> list[T]:
        self.expect("(")
        items = [item()]
        while self.skip(","):
            items.append(item())
        self.expect(")", gettext("a comma or “)”"))
        return items

    def unexpected(self, wanted: Words) -> Fault:
        if self.is_done:
            last = self.tokens[-1]
            return Fault(
                gettext("Something is missing after “{text}”. Write {wanted}.").format(
                    text=last.text[:40], wanted=wanted
                ),
                last.span,
            )
        token = self.tokens[self.at]
        return Fault(
            gettext("“{text}” is not expected here. Write {wanted}.").format(
                text=token.text[:40], wanted=wanted
            ),
            token.span,
        )
