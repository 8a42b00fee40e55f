"""Online Retail where the shared data is present, and else a generated file of the same shape."""

import csv
import gzip
import random
from collections import defaultdict
from datetime import date, datetime, timedelta
from decimal import Decimal

from tests.live.site import CHECKOUT

REAL = CHECKOUT.parent / "shared" / "data" / "online_retail.csv.gz"
DAY = date(2011, 12, 8)
WINDOWS = (1, 7, 15, 30)
CUSTOMER = 14911


def retail_file(folder, first=datetime(2011, 10, 21), minutes_apart=24):
    if REAL.exists():
        return REAL
    chance = random.Random(1)
    with gzip.open(folder / REAL.name, "wt", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["InvoiceNo", "Quantity", "InvoiceDate", "UnitPrice", "CustomerID", "Country"])
        for invoice in range(3000):
            moment = first + timedelta(minutes=minutes_apart * invoice)
            customer = chance.choice(
                [f"{CUSTOMER}.0", "", *(f"{chance.randint(12000, 13500)}.0" for _ in range(8))]
            )
            sign, prefix = chance.choices([(1, ""), (-1, "C")], [20, 1])[0]
            for _ in range(chance.randint(1, 9)):
                price = chance.randint(1, 5000) / 100
                writer.writerow(
                    [
                        f"{prefix}{536000 + invoice}",
                        sign * chance.randint(1, 24),
                        moment,
                        price,
                        customer,
                        "EIRE",
                    ]
                )
    return folder / REAL.name


class Figures:
    """What the journey should show, worked out with `csv` and `decimal` alone."""

    def __init__(self, path):
        self.lines = {days: defaultdict(list) for days in WINDOWS}
        self.rows = self.no_customer = 0
        with gzip.open(path, "rt", newline="") as file:
            for line in csv.DictReader(file):
                self.rows += 1
                age = (DAY - date.fromisoformat(line["InvoiceDate"][:10])).days
                if int(line["Quantity"]) > 0 and 0 <= age < max(WINDOWS):
                    self._count(line, age)
        self.customers = sorted(self.lines[max(WINDOWS)])

    def _count(self, line, age):
        self.no_customer += not line["CustomerID"]
        for days in WINDOWS:
            if line["CustomerID"] and age < days:
                self.lines[days][int(Decimal(line["CustomerID"]))].append(line)

    def of(self, customer, days):
        lines = self.lines[days].get(customer, [])
        return {
            f"quantity_count_{days}d": len(lines),
            f"quantity_sum_{days}d": sum(int(line["Quantity"]) for line in lines) if lines else None,
            f"invoiceno_distinct_{days}d": len({line["InvoiceNo"] for line in lines}),
            f"unitprice_max_{days}d": max((Decimal(line["UnitPrice"]) for line in lines), default=None),
        }

    def total(self, name, days):
        return sum(self.of(customer, days)[name] for customer in self.lines[days])
