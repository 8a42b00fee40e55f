import re
from pathlib import Path

import pytest

from scheduling.definition_files import apply

ROOT = Path(__file__).parent.parent
INVOICES = """InvoiceNo,Quantity,InvoiceDate,UnitPrice,CustomerID,Country
C1,2,2024-03-10 08:00:00,2.55,17850.0,EIRE
"""


def test_every_setting_is_documented_and_every_documented_one_exists():
    read, documented = (
        set(re.findall(r"TAGLOOM_[A-Z_]+", (ROOT / path).read_text()))
        for path in ("workbench/settings.py", "docs/settings.md")
    )
    assert read == documented


def test_every_link_leads_to_a_file():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    targets = [
        page.parent / link for page in pages for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())
    ]
    assert len(targets) > len(pages)
    assert [target for target in targets if not target.exists()] == []


@pytest.mark.parametrize(
    ("page", "job", "result"),
    [
        ("command-line", "customer_activity", "orders"),
        ("smart-etl", "clean_sales", "sales"),
        ("sql", "big_orders_daily", "big_orders"),
        ("tags", "activity", "spend"),
        ("workflows", "nightly", "history"),
    ],
)
def test_an_example_definition_file_runs(shop, page, job, result):
    retail = shop.elsewhere(shop.user, "retail")
    retail.load(INVOICES, code="invoices")
    [example] = re.findall(r"```yaml\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.DOTALL)
    apply(shop.user, example.encode())
    retail.run(job)
    assert [17850 in row for row in retail.rows(result)] == [True]
