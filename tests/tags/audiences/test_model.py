"""Seeded audiences and quantiles, on both engines, against plain Python."""

import operator
import random

from tags.audiences import services
from tags.tagging import services as tags
from tests.tags.support import apply, made, when
from tests.workshop import DAY, activity, audience, definition, entity, tag
from workbench.engine.engines import Engine
from workbench.engine.errors import Invalid
from workbench.engine.execution import rows

IDS = [f"{number:03}" for number in range(40)]
FUNCTIONS = {"a_sum": "sum", "a_max": "max", "b_count": "count", "c_min": "min"}


def build(shop, chance):
    """Each tag's values. Its three datasets have different IDs."""
    values = {}
    for table in "abc":
        events = {id: chance.choices(range(4), k=chance.randint(1, 3)) for id in chance.sample(IDS, 22)}
        shop.load("customer,n\n" + "".join(f"{id},{n}\n" for id in events for n in events[id]), f"t_{table}")
        own = {code: function for code, function in FUNCTIONS.items() if code[0] == table}
        metrics = [{"name": code, "function": function, "field": "n"} for code, function in own.items()]
        views = (tag(code=code, dataset=table, metric=code) for code in own)
        apply(shop, activity(code=table, source=f"t_{table}", date=None, metrics=metrics), *views)
        shop.run(table)
        for code, function in own.items():
            values[code] = {
                id: {"sum": sum, "max": max, "min": min, "count": len}[function](ns)
                for id, ns in events.items()
            }
    return values


def condition(chance, depth=2):
    if depth and chance.random() < 0.7:
        return {chance.choice(["all", "any"]): [condition(chance, depth - 1) for _ in range(2)]}
    op = chance.choice(["eq", "ne", "gt", "le", "empty"])
    return when(chance.choice(list(FUNCTIONS)), op, None if op == "empty" else chance.randrange(3))


def meets(node, values, id):
    if "op" not in node:
        return (all if "all" in node else any)(
            meets(each, values, id) for each in node.get("all") or node["any"]
        )
    value = values[node["field"]].get(id, 0 if FUNCTIONS[node["field"]] in ("sum", "count") else None)
    if node["op"] == "empty" or value is None:
        return node["op"] == "empty" and value is None
    return getattr(operator, node["op"])(value, node["value"])


def test_both_engines_agree_with_the_model(shop):
    values = build(shop, chance := random.Random(7))
    refused = 0
    for turn in range(30):
        has_population = turn >= 20
        if turn == 20:
            shop.load("customer\n" + "\n".join(IDS[5:]), "people")
            shop.publish(entity(population={"dataset": "people", "field": "customer"}))
        node = condition(chance)
        try:
            found = services.evaluate(shop.user, shop.project, definition(audience(when=node)), DAY)
        except Invalid:
            assert (meets(node, values, "nobody"), has_population) == (True, False)
            refused += 1
            continue
        assert has_population or not meets(node, values, "nobody")
        expected = [(id,) for id in (IDS[5:] if has_population else IDS) if meets(node, values, id)]
        assert [sorted(rows(found.members().plan, engine)) for engine in (Engine.PANDAS, Engine.DUCKDB)] == [
            expected
        ] * 2
        assert found.count().members == len(expected)
    assert 0 < refused < 20
    for code, count in zip(values, (3, 5, 2, 10), strict=True):
        banded = tags.evaluate(
            shop.user, shop.project, definition(made("bands", tag=code, quantiles=count))
        ).rows()
        own = values[code]
        expected = sorted((id, sum(v < own[id] for v in own.values()) * count // len(own) + 1) for id in own)
        assert [sorted(rows(banded.plan, engine)) for engine in (Engine.PANDAS, Engine.DUCKDB)] == [
            expected
        ] * 2
