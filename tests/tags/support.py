"""Five customers on 2024-03-10. The fifth has never bought, and the fourth not for a month."""

import json

from scheduling import backfills, definition_files
from scheduling.foreground import work_through
from scheduling.models import Backfill
from tests.workshop import DAY, activity, entity, tag

ORDERS = """customer,day,amount,product
1,2024-03-09,100,tea
1,2024-03-10,20,mug
1,2024-03-10,30,mug
2,2024-03-08,40,tea
2,2024-03-08,40,jam
3,2024-03-05,80,jam
4,2024-02-01,10,tea
6,2024-03-11,500,tea
"""
PEOPLE = "customer,consent\n1,true\n2,false\n3,\n4,true\n5,true\n"
CUSTOMER = {"type": "customer", "field": "customer"}
METRICS = [
    {"name": "spend", "function": "sum", "field": "amount", "window": 7},
    {"name": "orders", "function": "count", "field": "amount", "window": 7},
    {"name": "top", "function": "max", "field": "amount", "window": 7},
    {"name": "last", "function": "max", "field": "day"},
]
BASE = [
    activity(metrics=METRICS),
    *(tag(code=f"{m['name']}_7" if m["name"] == "orders" else m["name"], metric=m["name"]) for m in METRICS),
]
EVERYONE = entity(population={"dataset": "people", "field": "customer"})


def when(field, op, value=None):
    return {"field": field, "op": op, "value": value}


def made(method, code="made", **keys):
    return {"kind": "tag", "code": code, "method": method, **keys}


def rules(*layers, **keys):
    return made("rules", layers=[{"value": value, "when": test} for value, test in layers], **keys)


TIER = rules(
    ("vip", when("spend", "ge", 100)), ("loyal", when("spend", "ge", 50)), code="tier", default="regular"
)
CONSENT = made("list", "consent", source="people", entity=CUSTOMER, field="consent")
LIKES = made(
    "preference", "likes", source="orders", date={"field": "day"}, entity=CUSTOMER, field="product", top=2
)


def apply(shop, *objects):
    text = json.dumps({"project": shop.project.code, "objects": objects})
    return definition_files.apply(shop.user, text.encode())


def result(shop, code, day=DAY, **options):
    run = shop.run(code, day, **options)
    assert (run.state, run.error) == ("succeeded", "")
    return shop.rows(code, day)


def ids(shop, code="buyers", **options):
    return [id for (id,) in result(shop, code, **options)]


def backfill(shop, code, first=DAY, last=DAY):
    steps = backfills.plan(shop.user, shop.job(code), first, last, downstream=True)
    started = backfills.start(shop.user, steps, Backfill.Purpose.BACKFILL, foreground=True)
    work_through(started.runs.all())
    return [(run.job.code, run.state) for run in started.runs.order_by("pk")]
