"""Compiles the translations, so that installing needs no gettext.

The build hook loads this file by its path, so it imports nothing of Tagloom.
"""

from pathlib import Path

import polib

LOCALE = Path(__file__).resolve().parent / "locale"


def compile_changed() -> None:
    for source in LOCALE.rglob("*.po"):
        target, compiled = source.with_suffix(".mo"), polib.pofile(str(source)).to_binary()
        if not target.exists() or target.read_bytes() != compiled:
            target.write_bytes(compiled)
