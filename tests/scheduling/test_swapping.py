"""A run that is started on its job's page takes that page's place."""

import json

from tests.workshop import DAY


def test_the_swap_gets_the_whole_page_and_a_grid_still_gets_only_itself(shop, browse):
    job, client = shop.build().job, browse(shop.user, htmx=True)
    here = {"HX-Current-URL": f"http://testserver{job.get_absolute_url()}"}
    started = client.post(job.url("job_start"), {"business_date": DAY}, headers=here)
    swap = json.loads(started["HX-Location"])
    assert 'class="frame"' in client.get(swap["path"], headers=swap["headers"]).text
    grid = client.get(job.get_absolute_url(), headers={"HX-Boosted": "true"}).text
    assert ('id="grid"' in grid, 'class="frame"' in grid) == (True, False)
