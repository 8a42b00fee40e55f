"""Definitions as YAML 1.2 text."""

import difflib
import io
import re
from collections.abc import Callable
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import ScalarNode

from workbench.engine.definitions import natural
from workbench.engine.errors import UserError

MAX_VALUES = 1_000_000
_TEXT = "tag:yaml.org,2002:str"


class _Constructor(SafeConstructor):
    """Leaves `007`, `1.10` and `2024-03-10` as they are written, until a field's type gives them meaning."""


def _as_written(_: SafeConstructor, node: ScalarNode) -> object:
    return natural(node.value)


for _tag in ("int", "float", "timestamp"):
    _Constructor.add_constructor(f"tag:yaml.org,2002:{_tag}", _as_written)


def parse_yaml(source: bytes) -> object:
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _Constructor
    try:
        data = yaml.load(source)
    except (YAMLError, TypeError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        where = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        raise UserError(f"The file is not valid YAML{where}: {problem or error}") from None
    except RecursionError:
        raise UserError("The file nests too deeply to be a definition.") from None
    _check_expanded_size(data)
    return data


def _check_expanded_size(data: object) -> None:
    """Aliases let a small file stand for an endless one."""
    pending, count = [data], 0
    while pending:
        item = pending.pop()
        children = list(item.values()) if isinstance(item, dict) else item if isinstance(item, list) else []
        pending += children
        if (count := count + len(children)) > MAX_VALUES:
            raise UserError(f"With its aliases written out, the file has more than {MAX_VALUES:,} values.")


def yaml_text(data: Any) -> str:
    return _dumped(data, _represent_text)


def _dumped(data: Any, represent_text: Callable[[Any, str], Any]) -> str:
    yaml = YAML(typ="safe", pure=True)
    yaml.default_flow_style, yaml.width = None, 4096
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.representer.ignore_aliases = lambda data: True
    yaml.representer.yaml_representers = yaml.representer.yaml_representers | {str: represent_text}
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(data, out := io.StringIO())
    return out.getvalue()


def _represent_text(representer: Any, text: str) -> Any:
    """A script keeps its lines, so that it can be read and compared, wherever a block holds it exactly."""
    is_block = "\n" in text and not text[0].isspace() and "".join(re.split("[\n\t]", text)).isprintable()
    return representer.represent_scalar(_TEXT, text, "|" if is_block and not text.endswith("\n\n") else None)


def difference(old: dict[str, Any] | None, new: dict[str, Any]) -> list[tuple[str, str]]:
    """Each line of either, after a sign: a space, + or -."""
    before, after = (
        [line for key, value in d.items() for line in _lines(key, value)] for d in (old or {}, new)
    )
    lines = difflib.unified_diff(before, after, n=len(before) + len(after), lineterm="")
    return [(line[0], line[1:]) for line in list(lines)[3:]] or [(" ", line) for line in after]


def _lines(key: str, value: object) -> list[str]:
    if isinstance(value, str) and (key == "sql" or "\n" in value):
        return [f"{key}:", *(f"  {line}" for line in _legible(value).removesuffix("\n").split("\n"))]
    text = _dumped({key: value}, _represent_legibly).strip()
    # A mapping of one plain value comes out as {key: value}.
    return (text[1:-1] if text.startswith("{") else text).splitlines()


def _represent_legibly(representer: Any, text: str) -> Any:
    return representer.represent_scalar(_TEXT, _legible(text), "|" if "\n" in text else None)


def _legible(text: str) -> str:
    """A reviewer must see what cannot be printed, such as a mark that reverses the text after it."""
    return re.sub(r"[^\n\t -~]", lambda c: c[0] if c[0].isprintable() else f"⟨U+{ord(c[0]):04X}⟩", text)
