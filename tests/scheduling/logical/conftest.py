import pytest

from tests.scheduling.logical.tables import PEOPLE, dimension, fact


@pytest.fixture
def star(shop):
    shop.load()
    shop.load(PEOPLE, "people")
    shop.publish(dimension())
    shop.publish(fact())
    return shop
