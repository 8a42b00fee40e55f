import pytest

from tests.scheduling.nights import Nights
from tests.workshop import canvas


@pytest.fixture
def shop(shop):
    """With the table `orders`, and the canvas `clean`, which copies it to `sales`."""
    shop.load()
    shop.publish(canvas())
    return shop


@pytest.fixture
def nights(time_machine, shop):
    nights = Nights(time_machine)
    nights.move_to("10T00:30")
    return nights
