from datetime import date

import pytest


@pytest.mark.parametrize("page", ["tags/spend", "offline-datasets/activity", "data/activity"])
def test_an_empty_result_points_to_the_latest_date_with_rows(shop, browse, page):
    shop.build()
    url = f"/p/shop/{page}/"
    assert "has no rows" not in browse(shop.user).get(url).text
    shop.run(day=date(2024, 6, 1))
    assert f'has rows is for <a href="{url}?date=2024-03-10">' in browse(shop.user).get(url).text
