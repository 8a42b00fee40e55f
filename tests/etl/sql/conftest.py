import pytest


@pytest.fixture
def shop(shop):
    """With the table `orders`."""
    shop.load()
    return shop
