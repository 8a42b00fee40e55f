import json

import pytest

from scheduling.definition_files import apply, dump
from scheduling.environments import releases, twins
from scheduling.yaml_text import parse_yaml
from tests.catalog.checks.ruling import add_rule
from tests.workshop import canvas
from workbench.engine.errors import UserError
from workbench.projects.models import AuditEntry

RULES = [
    {"check": "unique", "fields": ["customer", "day"], "action": "block"},
    {"check": "range", "field": "amount", "min": 0},
    {"check": "allowed_values", "field": "region", "values": ["east", "007"]},
]


def applied(shop, *rules, code="sales", **top):
    objects = [{"kind": "checks", "code": code, "rules": rules}, canvas()]
    return apply(shop.user, json.dumps({"project": "shop", "objects": objects, **top}).encode())


def test_a_file_names_a_jobs_output_and_dumps_as_it_was_written(shop):
    shop.load()
    applied(shop, *RULES)
    text = dump(shop.user, shop.project).encode()
    assert parse_yaml(text)["objects"][-1] == {"kind": "checks", "code": "sales", "rules": RULES}
    ids = list(shop.dataset("sales").rules.values_list("pk", flat=True))
    apply(shop.user, text)
    applied(shop, RULES[1])
    assert shop.dataset("sales").rules.get().pk == ids[1]
    assert AuditEntry.objects.filter(action__contains=" check “").count() == 5


def test_a_name_or_an_owner_is_said_to_be_of_no_effect(shop):
    shop.load()
    objects = [{"kind": "checks", "code": "orders", "owner": "owner", "rules": []}]
    [outcome] = apply(shop.user, json.dumps({"project": "shop", "objects": objects}).encode())
    assert "“owner” has no effect" in outcome.notes[0]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"check": "range", "field": "amount"}, "needs “min” or “max”"),
        ({"check": "range", "field": "amount", "min": 2, "max": 1}, r"rules\[0\].max: The range starts"),
        ({"check": "range", "field": "amount", "min": "${floor}"}, "floor"),
        ({"check": "unique", "field": "amount"}, "takes fields, but no “field”"),
        ({"check": "not_empty", "field": "amont"}, "Did you mean “amount”"),
        ({"check": "range", "field": "region", "min": 1}, "does not apply to region"),
    ],
)
def test_a_bad_rule_is_named_and_nothing_is_applied(shop, rule, message):
    shop.load()
    with pytest.raises(UserError, match=message):
        applied(shop, rule)
    assert not shop.project.jobs.exists()


def test_a_twin_starts_with_the_rules_and_releases_those_that_differ(shop, browse):
    shop.load()
    applied(shop, *RULES)
    add_rule(shop, "orders", "not_empty", field="customer")
    twins.add_development(shop.user, shop.project, with_rows=True)
    twin = shop.project.development
    assert [twin.datasets.get(code=code).rules.count() for code in ("orders", "sales")] == [1, 3]
    applied(shop, RULES[0])
    assert releases.pending_rules(shop.project, []) == []
    (orders := twin.datasets.get(code="orders")).rules.all().delete()
    assert "Removes “customer is not empty”" in browse(shop.user).get("/p/shop/releases/").text
    browse(shop.user).post("/p/shop/releases/", {"rules": orders.pk})
    assert not shop.dataset("orders").rules.exists()
