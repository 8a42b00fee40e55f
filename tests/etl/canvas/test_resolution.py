import pytest
from hypothesis import given
from hypothesis import strategies as st

from etl.canvas.renaming import carry_renames
from etl.canvas.resolution import check_canvas, resolve, upstream
from etl.operators import OPERATORS
from etl.operators.controls import Choice, Lines
from tests.engine.support import seeded
from tests.etl.support import Data, node, scope_over, source

SCOPE = scope_over(a=Data("id integer, x text"))
OUT = node("out", "output", "a", dataset="o")


def step(id, *inputs):
    return node(id, "dedupe", *inputs)


def checked(*nodes):
    return [str(finding) for finding in check_canvas(nodes, SCOPE)]


def test_nodes_come_after_their_inputs():
    nodes = [node("u", "union", "c", "b"), step("c", "b"), step("b", "a"), source("a"), step("side", "a")]
    assert list(resolve(nodes, SCOPE)) == ["a", "b", "c", "u", "side"]
    assert list(resolve(nodes, SCOPE, only="c")) == ["a", "b", "c"]
    assert upstream(nodes, "c") == {"a", "b", "c"}


def test_a_broken_node_blocks_only_those_below_it():
    nodes = [
        source("a"),
        node("bad", "sort", "a", by=["gone"]),
        step("b", "bad"),
        step("c", "b"),
        step("d", "a"),
    ]
    resolved = resolve(nodes, SCOPE)
    assert [id for id, each in resolved.items() if each.table] == ["a", "d"]
    assert [id for id, each in resolved.items() if each.findings] == ["bad"]
    assert [each.blocked_by for each in resolved.values()] == [None, None, "bad", "bad", None]
    assert resolved["bad"].summary == "By gone ↑"


@pytest.mark.parametrize(
    ("wrong", "start"),
    [
        (step("n"), "Connect an input."),
        (node("n", "join", None, "a", keys=[["id", "id"]]), "Connect “Left”."),
        (node("n", "union", "a"), "Connect “Input 2”."),
        (step("n", "a", "a"), "Remove duplicates takes 1 input; this has 2."),
        (node("n", "input", "a", dataset="a"), "Input Dataset takes no input"),
        (step("n", "gone"), "There is no node “gone”."),
        (step("n", "out"), "Nothing can follow the Output Dataset “out”."),
        (step("n", "n"), "The lines form a cycle: n → n."),
    ],
)
def test_a_wrong_line_is_a_finding(wrong, start):
    [finding] = resolve([source("a"), OUT, wrong], SCOPE)["n"].findings
    assert finding.place == ("from",)
    assert finding.message.startswith(start)


def test_a_cycle_is_named_in_the_direction_of_its_lines_and_blocks_what_follows():
    resolved = resolve([step("below", "d"), step("b", "d"), step("c", "b"), step("d", "c")], SCOPE)
    assert "b → c → d → b" in resolved["b"].findings[0].message
    assert (resolved["below"].blocked_by, resolved["below"].findings) == ("d", [])


def test_a_chain_longer_than_the_stack_resolves():
    chain = [node(f"n{at + 1}", "sort", f"n{at}", by=["x"]) for at in reversed(range(1500))]
    assert resolve([*chain, node("n0", "input", dataset="a")], SCOPE)["n1500"].table


def test_a_canvas_needs_an_input_and_an_output():
    assert checked() == [
        "nodes: The canvas has no Input Dataset. Add one, and connect it.",
        "nodes: The canvas has no Output Dataset. Add one, and connect it.",
    ]


def test_an_unfinished_side_branch_does_not_block_publishing():
    assert checked(source("a"), OUT, node("side", "filter", "a"), node("loose", "join"), source("gone")) == []


def test_a_broken_node_above_an_output_blocks_publishing():
    nodes = source("a"), node("f", "filter", "a"), node("out", "output", "f", dataset="o")
    assert checked(*nodes) == ["nodes[1].filter: Node “f”: Add a condition."]


def test_a_cycle_blocks_publishing_even_on_a_side_branch():
    [finding] = checked(source("a"), OUT, node("loop", "filter", "loop"))
    assert finding.startswith("nodes[2].from: Node “loop”: The lines form a cycle")


def test_an_unknown_key_blocks_publishing_even_on_a_side_branch():
    side = node("side", "filter", "a", filter={"all": [{"field": "x", "op": "empty", "vaule": 1}]}, fliter=1)
    assert [finding.split(":")[0] for finding in checked(source("a"), OUT, side)] == [
        "nodes[2].fliter",
        "nodes[2].filter.all[0].vaule",
    ]


def test_two_outputs_cannot_write_one_dataset():
    [finding] = checked(source("a"), OUT, node("again", "output", "a", dataset="o"))
    assert finding.startswith("nodes[2].dataset: Node “again”: The node “out” writes o too.")


WORDS = st.sampled_from(["id", "x", "y", "", " ", "1", "1e999", "all", "field", "op", "empty", "name"])
ANYTHING = st.recursive(
    WORDS | st.sampled_from([None, True, 0, -1, 2.5]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=3,
)


def settings_for(controls):
    def value(control):
        if isinstance(control, Lines):
            return st.lists(settings_for(control.controls), max_size=2) | ANYTHING
        options = [value for value, _ in control.options] if isinstance(control, Choice) else ["x"]
        return st.sampled_from(options) | ANYTHING

    return st.fixed_dictionaries({}, optional={control.key: value(control) for control in controls})


@pytest.mark.parametrize("op", OPERATORS)
@seeded(40)
@given(st.data())
def test_any_settings_give_a_table_or_a_finding_and_bear_a_renaming(op, data):
    operator = OPERATORS[op]
    it = node("it", op, *["s"] * len(operator.ports), **data.draw(settings_for(operator.controls)))
    nodes = [source("a"), node("s", "select", "a", fields=["id", {"field": "x", "name": "z"}]), it]
    resolved = resolve(carry_renames(nodes, "s", {"fields": ["id", "x"]}, SCOPE), SCOPE)["it"]
    assert bool(resolved.table) != bool(resolved.findings)
