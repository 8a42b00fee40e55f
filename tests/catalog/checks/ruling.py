from workbench.catalog.checks import rules
from workbench.catalog.checks.definitions import RuleDefinition


def add_rule(shop, code, check, **keys):
    definition = RuleDefinition.parse({"check": check, "action": "block", **keys})
    return rules.save_rule(shop.user, shop.dataset(code), definition)
