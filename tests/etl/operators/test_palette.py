import json
import re
from pathlib import Path
from typing import get_args

import pytest
from ruamel.yaml import YAML

from etl.canvas.definition import Node
from etl.operators import OPERATORS
from etl.operators.base import Group
from etl.operators.controls import Choice, Lines
from etl.operators.measures import LABELS
from etl.operators.parsing import parse_settings
from workbench.engine.plan import Function

ROOT = Path(__file__).parents[3]


def forms(controls, model):
    """The form of a model, and those of its lines."""
    yield controls, model
    for control in controls:
        if isinstance(control, Lines) and isinstance(control.controls[0].key, str):
            yield from forms(control.controls, *get_args(model.model_fields[control.key].annotation))


@pytest.mark.parametrize("operator", OPERATORS.values(), ids=OPERATORS)
def test_a_form_has_one_control_for_each_setting_with_its_default(operator):
    assert not set(operator.settings.model_fields) & {*Node.model_fields, "from"}
    for controls, model in forms(operator.controls, operator.settings):
        assert sorted(control.key for control in controls) == sorted(model.model_fields)
        for control in controls:
            field = model.model_fields[control.key]
            assert (control.default or None) == (None if field.is_required() else field.default or None)
            assert not control.when or control.when[0] in model.model_fields
            if isinstance(control, Choice) and (allowed := get_args(field.annotation)):
                assert {value for value, _ in control.options} == set(allowed)


def test_every_aggregate_function_is_offered():
    assert set(LABELS) == set(Function)


def test_every_icon_exists():
    icons = json.loads((ROOT / "static/vendor/tabler-icons/tabler-nodes-outline.json").read_text())
    assert [operator.icon for operator in OPERATORS.values() if operator.icon not in icons] == []


def test_the_palette_keeps_each_group_together():
    groups = [operator.group for operator in OPERATORS.values()]
    assert groups == sorted(groups, key=get_args(Group).index)


def test_the_reference_has_a_heading_and_a_valid_example_for_every_operator():
    page = (ROOT / "docs/operators.md").read_text()
    assert re.findall(r"^### (.*)", page, re.M) == [operator.label for operator in OPERATORS.values()]
    nodes = [Node.parse(*YAML(typ="safe").load(line)) for line in re.findall(r"^- \{id: .*", page, re.M)]
    assert [node.op for node in nodes] == list(OPERATORS)
    for node in nodes:
        parse_settings(OPERATORS[node.op], node.settings)
