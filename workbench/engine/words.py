"""The engine's text in the reader's language. It is English until the application sets a translator."""

from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from gettext import NullTranslations
from typing import Any, ParamSpec, Protocol, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Translator(Protocol):
    def gettext(self, message: str, /) -> str: ...

    def ngettext(self, singular: str, plural: str, count: int, /) -> str: ...

    def get_language(self) -> str | None: ...


class _English(NullTranslations):
    def get_language(self) -> None:
        return None


_translator: Translator = _English()


def translate_with(translator: Translator) -> None:
    global _translator
    _translator = translator


def gettext(message: str) -> str:
    return _translator.gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _translator.ngettext(singular, plural, count)


def gettext_noop(message: str) -> str:
    """Marks a text that is translated where it is used."""
    return message


def cache_by_language(maxsize: int) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """An `lru_cache` for results that hold translated text, which one reader must not get from another."""

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        @lru_cache(maxsize)
        def cached(language: Hashable, /, *args: Any, **options: Any) -> Result:
            return function(*args, **options)

        @wraps(function)
        def call(*args: Any, **options: Any) -> Result:
            return cached(_translator.get_language(), *args, **options)

        vars(call)["cache_clear"] = cached.cache_clear
        return call

    return decorate
