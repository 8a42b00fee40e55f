import pytest

from tests.tags import support


@pytest.fixture
def tagged(shop):
    """The metric tags spend, orders_7, top and last have their results."""
    shop.load(support.ORDERS)
    shop.load(support.PEOPLE, "people")
    support.apply(shop, *support.BASE)
    shop.run()
    return shop
