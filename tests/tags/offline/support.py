from tags.offline.logic import Logic


def metric(function="sum", window="all", field="amount", name=None):
    return {"name": name or function, "function": function, "field": field, "window": window}


def logic_of(*metrics, **changes):
    usual = {"source": "events", "date": {"field": "day"}, "entity": {"type": "customer", "field": "id"}}
    return Logic.parse({**usual, "metrics": list(metrics or [metric()]), **changes})


PEOPLE = "city,id,consent\nYork,2,false\nLeeds,1,true\nOslo,3,true\nRome,,true\n"


def mapping(**changes):
    entity = {"type": "customer", "field": "id"}
    return {
        "kind": "dataset",
        "code": "profile",
        "method": "mapping",
        "source": "people",
        "entity": entity,
    } | changes


def query(**changes):
    return {
        "kind": "dataset",
        "code": "spending",
        "method": "sql",
        "entity": {"type": "customer", "field": "customer"},
        "sql": "SELECT max(amount) AS most, customer FROM orders WHERE day <= '${yyyy-MM-dd}' GROUP BY 2",
    } | changes
