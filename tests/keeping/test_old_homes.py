"""Every release must open the home, and restore the backup, of each format there has been."""

import json
import tarfile
from pathlib import Path

import pytest

from tests import servers
from tests.live import pages
from tests.live.site import Site
from workbench.home import FORMAT

HOMES = Path(__file__).with_name("homes")
FIRST_ORDERS = [
    "1 2024-03-01 5 east",
    "1 2024-03-09 7 east",
    "2 2024-03-10 11 west",
    "2 2024-03-11 17 west",
    "None 2024-03-10 13 west",
]
ORDERS = sorted([*FIRST_ORDERS, "3 2024-03-10 19 east"])
HISTORY = ["1 2024-03-09 7 east", "2 2024-03-10 11 west", "3 2024-03-10 19 east"]
SPEND = ["1 7", "2 11", "3 19"]
RAN = "nightly people fetch clean nightly east_total activity tier best send"
KINDS = """audience dataset delivery entity etl folder_load function logical resource sql sync tag template
workflow"""
EXPECTED = {
    "rows": {
        "orders": ORDERS,
        "facts": ORDERS,
        "sales": ORDERS[:-1],
        "history": HISTORY,
        "people": ["1 One", "2 二"],
        "fetched": ["0.50 2024-03-09 00:00:00", "1.25 2024-03-10 08:30:00"],
        "totals": ["62"],
        "activity": SPEND,
        "spend": SPEND,
        "tier": ["1 regular", "2 vip", "3 vip"],
        "best": ["2", "3"],
        "binned": ["42"],
    },
    "granted": ["1 5", "1 7", "3 19"],
    "kinds": KINDS.split(),
    "runs": [[code, "succeeded"] for code in RAN.split()],
    "sealed": servers.PASSWORD,
    "signs_in": True,
    # A rerun takes back the rows of the old run, and customer 4 was erased.
    "rerun": HISTORY,
    "later": ["1 107", "2 28", "3 19"],
    "first_version": FIRST_ORDERS,
}
each_format = pytest.mark.parametrize("format", range(1, FORMAT + 1))


def unpack(format, folder):
    with tarfile.open(HOMES / f"format-{format}.tar.xz") as tar:
        tar.extraction_filter = lambda member, _: member  # It is our own.
        tar.extractall(folder)
    return folder


def probe(folder, **settings):
    (folder / "later.csv").write_text(
        "customer,day,amount,region\n1,2024-03-11,100,east\n4,2024-03-11,9,east\n"
    )
    site = Site(folder, untouched=True, production=False, OLD_PASSWORD=pages.PASSWORD, **settings)
    return json.loads(site.tagloom("shell", "-v", "0", "-c", (HOMES / "probe.py").read_text()).stdout)


@each_format
def test_an_old_home_opens_with_all_that_it_had_and_works_on(format, tmp_path):
    assert probe(unpack(format, tmp_path)) == EXPECTED


@each_format
def test_an_old_backup_of_sqlite_is_restored_on_postgresql(format, tmp_path, postgresql):
    backup = unpack(format, tmp_path / "old") / "backup.tar"
    assert probe(tmp_path, OLD_BACKUP=str(backup), TAGLOOM_DATABASE_URL=postgresql.emptied().url) == EXPECTED
