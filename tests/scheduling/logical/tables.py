from tests.workshop import SPEND, activity

PEOPLE = "id,city,secret\n1,Oslo,a\n3,Rome,b\n,Bern,c\n,Bonn,d\n"
FILED = {"kind": "logical", "section": "retail", "subject_area": "sales"}
BUYER = {"name": "buyer", "dimension": "buyers", "keys": {"who": "id"}}
TOWN = {"name": "town", "function": "max", "field": "buyer.town"}


def dimension(**changes):
    own = {"code": "buyers", "type": "dimension", "source": "people", "fields": {"id": None, "city": "town"}}
    return FILED | own | {"key": ["id"]} | changes


def fact(**changes):
    fields = {"customer": "who", "day": None, "amount": None}
    own = {"code": "facts", "type": "fact", "source": "orders", "fields": fields, "associations": [BUYER]}
    return FILED | own | changes


def joined(**changes):
    own = {"source": "facts", "entity": {"type": "customer", "field": "who"}, "metrics": [SPEND, TOWN]}
    return activity(**own, associations=True) | changes
