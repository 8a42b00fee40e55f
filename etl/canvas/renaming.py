"""Carries the renaming of a field through the nodes below it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.utils.translation import gettext

from etl.canvas.definition import Node
from etl.canvas.resolution import Resolved, resolve, resolve_node
from etl.operators import OPERATORS
from etl.operators.base import Scope
from etl.operators.controls import (
    Code,
    Comments,
    Conditions,
    Control,
    FieldChoice,
    Key,
    Lines,
    Selection,
    Text,
    Texts,
)
from etl.operators.join import JoinSettings

Renames = Mapping[str, str]
"""From old names to new."""


@dataclass(frozen=True)
class _Input:
    id: str | None
    names: Sequence[str]
    """Its fields before the change, if they are known."""
    renames: Renames

    def renamed(self, name: Any) -> Any:
        return self.renames.get(name, name) if isinstance(name, str) else name


def carry_renames(nodes: Sequence[Node], changed_id: str, before: dict[str, Any], scope: Scope) -> list[Node]:
    """`before` is the node's last valid settings. Nothing changes unless the edit only renamed fields.

    The changed node is itself rewritten where its later formulas use a field that it renamed.
    """
    changed = next(node for node in nodes if node.id == changed_id)
    earlier = changed.with_settings(before)
    controls = OPERATORS[changed.op].controls
    rest_before, rest_now = (_without_names(_form(node), controls) for node in (earlier, changed))
    if earlier == changed or rest_before != rest_now:
        return list(nodes)
    old = resolve([earlier if node is changed else node for node in nodes], scope)
    if not old[changed_id].table:
        return list(nodes)
    new = old | {changed_id: resolve_node(_with_own_renames(earlier, changed), old, scope)}
    renames = {changed_id: _output_renames(old[changed_id], new[changed_id], [])}
    if not renames[changed_id]:
        return list(nodes)
    for id, was in old.items():
        if renames.keys() & was.node.inputs and not was.in_cycle:
            inputs = [
                _Input(above, _names(old.get(above or "")), renames.get(above or "", {}))
                for above in was.node.inputs
            ]
            node = was.node.with_settings(_rewritten(_form(was.node), was.operator.controls, inputs))
            new[id] = resolve_node(node, new, scope)
            renames[id] = _output_renames(was, new[id], inputs)
    return [new[node.id].node for node in nodes]


def renaming_warnings(earlier: Sequence[Node], now: Sequence[Node], scope: Scope) -> list[str]:
    """Where a field's name is data, or is what matches it, a renaming changes results and breaks nothing."""
    old, new = resolve(earlier, scope), resolve(now, scope)
    warnings = []
    for id, node in new.items():
        if node.node.op == "union" and len(_names(node)) > len(_names(old[id])) > 0:
            warnings.append(
                gettext(
                    "The union “{id}” now has that field twice. Rename it in its other inputs too."
                ).format(id=id)
            )
        if node.node.op == "unpivot" and node.node.settings.get("fields") != old[id].node.settings.get(
            "fields"
        ):
            warnings.append(
                gettext(
                    "“{id}” turns that name into a value. Check the nodes below that look for the old one."
                ).format(id=id)
            )
    return warnings


def _form(node: Node) -> dict[str, Any]:
    return OPERATORS[node.op].for_form(node.settings)


def _names(resolved: Resolved | None) -> Sequence[str]:
    return resolved.table.relation.names if resolved and resolved.table else ()


def _without_names(row: Any, controls: tuple[Control, ...]) -> Any:
    if not isinstance(row, dict):
        return row
    rest = dict(row)
    for control in controls:
        match control, rest.get(control.key):
            case Text(names_field=True), _:
                rest.pop(control.key, None)
            case Texts(names_field=True), list(names):
                rest[control.key] = len(names)
            case Lines(controls=inner), list(lines):
                rest[control.key] = [_without_names(line, inner) for line in lines]
            case Selection(), list(lines):
                rest[control.key] = [line.get("field") for line in lines]
    return rest


def _output_renames(old: Resolved, new: Resolved, inputs: Sequence[_Input]) -> Renames:
    before, after = _names(old), _names(new)
    if not before:
        # A broken node's fields are unknown, and most operators pass theirs on.
        return {name: to for input in reversed(inputs) for name, to in input.renames.items()}
    if after and isinstance(old.settings, JoinSettings):
        pairs = _join_renames(old.settings, new.settings, *inputs)
    else:
        # If fields clashed, merged or split, the nodes below must break rather than read the wrong one.
        pairs = dict(zip(before, after, strict=True)) if len(before) == len(after) else {}
    return {name: to for name, to in pairs.items() if name != to}


def _join_renames(old: JoinSettings, new: JoinSettings, left: _Input, right: _Input) -> Renames:
    """Keys that become alike, or cease to be, change the number of fields, so positions tell nothing."""
    now = new.right_names(*([side.renamed(name) for name in side.names] for side in (left, right)))
    now |= {other: name for name, other in new.shared_keys.items()}
    was = old.right_names(left.names, right.names)
    if old.how == "right":
        was |= {other: name for name, other in old.shared_keys.items()}
    lefts = {name: left.renamed(name) for name in left.names}
    return lefts | {name: now[right.renamed(source)] for source, name in was.items()}


def _rewritten(row: Any, controls: tuple[Control, ...], inputs: Sequence[_Input]) -> Any:
    """The settings, or one of their lines. Whatever is unfinished or malformed is kept as it is."""
    by_key = {control.key: control for control in controls}

    def setting(key: Key, value: Any) -> Any:
        return _setting(value, by_key[key], inputs) if key in by_key else value

    if isinstance(row, list):
        return [setting(key, value) for key, value in enumerate(row)]
    return {key: setting(key, value) for key, value in row.items()} if isinstance(row, dict) else row


def _setting(value: Any, control: Control, inputs: Sequence[_Input]) -> Any:
    from workbench.engine.language.renaming import rename_in_query

    match control, value:
        case FieldChoice(input=port), _ if port < len(inputs):
            renamed = inputs[port].renamed
            return list(map(renamed, value)) if isinstance(value, list) else renamed(value)
        case Selection(), list():
            return [_rewritten(line, (FieldChoice("field", ""),), inputs) for line in value]
        case Lines() as lines, list() if keys := _formula_keys(lines):
            return _formula_lines(value, *keys, inputs[0])
        case Lines() as lines, list():
            return [_rewritten(line, lines.controls, inputs) for line in value]
        case Conditions(), _:
            return _condition(value, inputs[0])
        case Comments(), dict():
            return _comments(value, inputs[0].renames)
        case Code(language="sql"), str():
            names = {input.id: input.names or list(input.renames) for input in inputs if input.id}
            return rename_in_query(value, names, {input.id: input.renames for input in inputs if input.id})
    return value


def _comments(comments: dict[str, Any], renames: Renames) -> dict[str, Any]:
    """A vanished field's comment gives way to that of the field which takes its name."""
    kept = {name: text for name, text in comments.items() if name not in {*renames, *renames.values()}}
    return kept | {renames[name]: text for name, text in comments.items() if name in renames}


def _condition(condition: Any, input: _Input) -> Any:
    if isinstance(condition, list):
        return [_condition(member, input) for member in condition]
    if not isinstance(condition, dict):
        return condition
    groups = {key: _condition(condition[key], input) for key in ("all", "any") if key in condition}
    return condition | groups | ({"field": input.renamed(condition["field"])} if "field" in condition else {})


def _formula_keys(control: Control) -> tuple[Key, Key] | None:
    """If its lines are named formulas, the keys of the name and of the formula."""
    inner = control.controls if isinstance(control, Lines) else ()
    names = [each.key for each in inner if isinstance(each, Text) and each.names_field]
    formulas = [each.key for each in inner if isinstance(each, Code) and each.language == "formula"]
    return (names[0], formulas[0]) if names and formulas else None


def _formula_lines(lines: list[Any], name: Key, formula: Key, input: _Input) -> list[Any]:
    """A line that replaces a field goes on replacing it. One that has taken the new name hides the field."""
    rewritten = []
    for line in lines:
        if isinstance(line, dict) and name in line:
            own = line[name]
            line = _with_formula(line, formula, input.renames) | {name: input.renamed(own)}
            if line[name] == own:
                input = replace(input, renames={old: new for old, new in input.renames.items() if new != own})
        rewritten.append(line)
    return rewritten


def _with_formula(line: dict[Key, Any], key: Key, renames: Renames) -> dict[Key, Any]:
    from workbench.engine.language.renaming import rename_in_formula

    return line | {key: rename_in_formula(line[key], renames)} if isinstance(line.get(key), str) else line


def _with_own_renames(earlier: Node, changed: Node) -> Node:
    """The changed node, with each of its formulas using the new names of the lines before it."""
    form = _form(changed)
    for control in OPERATORS[changed.op].controls:
        if keys := _formula_keys(control):
            (name, formula), key = keys, str(control.key)
            renames: dict[str, str] = {}
            lines = []
            for was, line in zip(_form(earlier)[key], form[key], strict=True):
                lines.append(_with_formula(line, formula, renames))
                if line.get(name) not in (None, was[name]):
                    renames[was[name]] = str(line[name]).strip()
            form = form | {key: lines}
    return changed.with_settings(form)
