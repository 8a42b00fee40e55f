"""A small shop's order lines, generated from a fixed seed."""

import csv
import random
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from pathlib import Path

DAYS = 120
CUSTOMERS = 900
HEADER = ("order_id", "customer_id", "ordered_at", "product", "quantity", "amount", "channel", "plan")
CENTS = {
    "Filter coffee": 850,
    "Espresso beans": 1290,
    "Green tea": 640,
    "Paper filters": 320,
    "Stoneware mug": 1500,
    "Hand grinder": 4900,
    "Gooseneck kettle": 6450,
}


def write_orders(path: Path, last_day: date) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([HEADER, *_lines(last_day)])


def _lines(last_day: date) -> Iterator[tuple[object, ...]]:
    chance = random.Random(7)
    customers = range(10001, 10001 + CUSTOMERS)
    appetite = [chance.paretovariate(2) for _ in customers]
    plans = {customer: chance.choices((1, 2, 3), (6, 3, 1))[0] for customer in customers}
    order_id = 500000
    for back in reversed(range(DAYS)):
        day = last_day - timedelta(back)
        seconds = sorted(
            chance.randrange(7 * 3600, 23 * 3600) for _ in range(70 if day.weekday() > 4 else 45)
        )
        for second in seconds:
            order_id += 1
            customer = chance.choices(customers, appetite)[0]
            is_guest = chance.random() < 0.06
            moment = datetime.combine(day, time()) + timedelta(seconds=second)
            channel = chance.choices(("web", "app", "store"), (5, 3, 2))[0]
            for product in dict.fromkeys(
                chance.choices(list(CENTS), (9, 8, 5, 6, 2, 1, 1), k=chance.randint(1, 3))
            ):
                quantity = chance.choices((1, 2, 3, -1), (12, 5, 2, 1))[0]
                amount = f"{quantity * CENTS[product] / 100:.2f}"
                who, plan = (None, None) if is_guest else (customer, plans[customer])
                yield order_id, who, moment, product, quantity, amount, channel, plan
