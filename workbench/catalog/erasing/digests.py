"""An erased ID is kept only as a hash, under a key that the database does not hold."""

import math
from collections.abc import Callable, Iterable
from decimal import Decimal
from hashlib import blake2b

from django.utils.crypto import salted_hmac

from workbench.engine.values import Value, value_text


def digester() -> Callable[[Value], str]:
    keyed = blake2b(key=salted_hmac("tagloom.erasure", "key", algorithm="sha256").digest(), digest_size=16)

    def digest(value: Value) -> str:
        (hasher := keyed.copy()).update(_spelled(value).encode())
        return hasher.hexdigest()

    return digest


def _spelled(value: Value) -> str:
    """7, 7.0 and the text “7” are one ID, as a field may change its type. “007” is another."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float | Decimal) and math.isfinite(value) and value == int(value):
        return str(int(value))
    return value_text(value)


def among(erased: Iterable[str]) -> Callable[[Value], bool]:
    digest, known = digester(), frozenset(erased)
    return lambda value: digest(value) in known
