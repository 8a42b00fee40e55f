"""A wrong estimate, on a real worker."""

import json

import pyarrow as pa
import pyarrow.parquet as pq

from tests.live.site import wait_for
from tests.workshop import canvas

ROWS = 400_000
SORT = {"id": "ordered", "op": "sort", "by": [{"field": "id", "direction": "desc"}]}
QUEUE = """
from scheduling import runs
job = Job.objects.get()
runs.start_run(job.owner, job, runs.RunOrder(job.project.yesterday()))
"""


def test_a_run_that_outgrows_pandas_is_finished_on_duckdb_by_the_same_worker(site):
    """The texts compress so well that their file's size says nothing of their 100 MB."""
    pq.write_table(pa.table({"id": range(ROWS), "text": ["x" * 250] * ROWS}), site.folder / "long.parquet")
    site.tagloom("load", "long.parquet", "shop.orders")
    (site.folder / "defs.yaml").write_text(json.dumps({"project": "shop", "objects": [canvas(SORT)]}))
    site.tagloom("apply", "defs.yaml")
    site.env["TAGLOOM_RUN_BYTES"] = str(200 * 2**20)
    site.start()
    family = site.family()
    site.tagloom("shell", "-c", QUEUE)
    columns = "state, engine, engine_reason, attempt, failures"
    ended = f"SELECT {columns} FROM scheduling_run WHERE finished_at IS NOT NULL"
    assert wait_for(lambda: site.query(ended), "the run") == [("succeeded", "duckdb", "outgrew", 2, 0)]
    assert site.query("SELECT rows FROM catalog_version WHERE cause LIKE 'Run %'") == [(ROWS,)]
    assert site.family() == family
