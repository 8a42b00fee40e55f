"""Times all submission checks on a nightly script of many steps, none of which has been compiled before."""

import json
import time
from typing import Any

from scheduling import jobs, registry, submission
from scheduling.definitions import JobDefinition
from workbench.catalog import datasets
from workbench.engine.types import DATE, INTEGER, TEXT, TIMESTAMP, Field, decimal
from workbench.projects.models import User
from workbench.projects.services import create_project

TABLES = {
    "orders": {
        **dict.fromkeys(("order_id", "customer_id", "product_id", "quantity"), INTEGER),
        **{"price": decimal(18, 2), "status": TEXT, "placed_at": TIMESTAMP, "ds": TEXT},
    },
    "customers": {"customer_id": INTEGER, "city": TEXT, "segment": TEXT, "joined": DATE},
    "products": {"product_id": INTEGER, "category": TEXT, "cost": decimal(18, 2)},
}
STEP = """\
-- Step {n}: what each customer bought in the last {n} days.
CREATE TABLE IF NOT EXISTS summary_{n} (
  customer_id INTEGER, city TEXT, orders INTEGER, revenue DECIMAL(38, 2),
  margin FLOAT, tier TEXT, place INTEGER, days_known INTEGER
) PARTITIONED BY (ds TEXT);

WITH sold AS (
  SELECT
    o.customer_id,
    o.order_id,
    o.quantity * o.price AS amount,
    o.quantity * (o.price - coalesce(p.cost, {n})) AS profit,
    CAST(o.placed_at AS DATE) AS day
  FROM ${{catalog}}.orders o
  LEFT JOIN products p ON p.product_id = o.product_id AND p.category <> 'gift {n}'
  WHERE o.ds BETWEEN '${{yyyyMMdd-{n}}}' AND '${{bizdate}}'
    AND o.status IN ('paid', 'shipped')
    AND o.quantity > 0
), totals AS (
  SELECT
    customer_id,
    count(DISTINCT order_id) AS orders,
    sum(amount) AS revenue,
    round(sum(profit) / sum(amount), {digits}) AS margin,
    max(day) AS last_day
  FROM sold
  GROUP BY customer_id
  HAVING sum(amount) >= ${{floor}}
)
INSERT OVERWRITE TABLE summary_{n} PARTITION (ds = '${{bizdate}}')
SELECT
  t.customer_id,
  upper(trim(c.city)) AS city,
  t.orders, t.revenue, t.margin,
  CASE WHEN t.revenue > {n}00 THEN 'high' WHEN t.orders > {n} THEN 'loyal' ELSE c.segment END AS tier,
  rank() OVER (PARTITION BY c.city ORDER BY t.revenue DESC) AS place,
  date_diff('day', c.joined, t.last_day) + {n} AS days_known
FROM totals t
JOIN customers c ON c.customer_id = t.customer_id
WHERE NOT EXISTS (SELECT 1 FROM orders r WHERE r.customer_id = t.customer_id AND r.status = 'fraud');
"""


def script(lines: int, first: int = 1) -> JobDefinition:
    steps = range(first, first + max(lines // STEP.count("\n"), 1))
    sql = "".join(STEP.format(n=n, digits=n % 9) for n in steps)
    return registry.kind("sql").definition.parse(
        {"kind": "sql", "code": f"nightly_{first}", "parameters": {"floor": 10}, "sql": sql}
    )


def measure(lines: int) -> None:
    """Prints seconds by name, as JSON."""
    user = User.objects.create_user("analyst")
    project = create_project(user, "bench")
    for code, types in TABLES.items():
        fields = [Field(name, type) for name, type in types.items()]
        datasets.register(project, user, code, code, "", fields, {}, ["ds"] * ("ds" in types), [], "Made")

    def seconds(definition: JobDefinition) -> tuple[float, float]:
        job = jobs.save_draft(user, project, definition, jobs.NEW)
        _forget_compilations()
        began, cpu_began = time.perf_counter(), time.process_time()
        submission.run_checks(user, job, definition)
        return time.perf_counter() - began, time.process_time() - cpu_began

    seconds(script(1, first=9000))  # A server has long since imported the data stack.
    elapsed, cpu = seconds(script(lines))
    print(json.dumps({"All checks": elapsed, "Their CPU time": cpu}))


def _forget_compilations() -> None:
    from etl.sql.parsing import parse_script
    from workbench.engine.language import inference, memory, parsing, tokens

    caches: list[Any] = [
        tokens.tokenize,
        parse_script,
        parsing.shared_tree,
        memory._outcome,
        inference._type_of,
    ]
    for cached in caches:
        cached.cache_clear()
