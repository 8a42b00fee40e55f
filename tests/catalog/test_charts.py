import pytest


@pytest.fixture
def profile(shop, browse):
    def profile(values):
        shop.load("\n".join(["v", *map(str, values)]))
        return browse(shop.user).get("/p/shop/data/orders/profile/?field=v")

    return profile


def test_the_values_without_a_bar_are_told_in_words(profile):
    page = profile(f"word{n % 50}" for n in range(100))
    assert [count for _, count in page.context["chart"].bars] == [2] * 12
    assert "Not shown: 38 other values, in 76 of 100 rows." in page.text


@pytest.mark.parametrize(
    ("values", "tick"),
    [
        (range(0, 1500, 10), "0\N{EN DASH}99"),
        (range(-50, 50), "-50 to -41"),
        (range(0, 15 * 10**8, 10**7), "from 0"),
    ],
)
def test_a_tick_never_reads_as_a_single_value(profile, values, tick):
    assert profile(values).context["chart"].ticks[0] == tick
