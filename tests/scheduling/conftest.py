import pytest

from tests.scheduling.nights import Nights


@pytest.fixture
def nights(shop, time_machine):
    """It is noon on Sunday 2024-03-10, and the table is loaded."""
    nights = Nights(time_machine)
    nights.move_to("10T12:00")
    shop.load()
    return nights
