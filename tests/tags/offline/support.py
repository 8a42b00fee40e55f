from tags.offline.logic import Logic


def metric(function="sum", window="all", field="amount", name=None):
    return {"name": name or function, "function": function, "field": field, "window": window}


def logic_of(*metrics, **changes):
    usual = {"source": "events", "date": {"field": "day"}, "entity": {"type": "customer", "field": "id"}}
    return Logic.parse({**usual, "metrics": list(metrics or [metric()]), **changes})
