from tests.workshop import ORDERS, SPEND, activity
from workbench.catalog import writing

OTHER = ORDERS.replace("amount", "paid")
CAUSE = "It no longer fits shop.orders. There is no field “amount”."
PAGES = ("/p/shop/offline-datasets/activity/", "/p/shop/data/orders/jobs/")


def test_the_job_and_its_table_tell_of_a_misfit_until_it_is_mended(shop, browse):
    def warned():
        return [CAUSE in browse(shop.user).get(page).text for page in PAGES]

    shop.build()
    assert warned() == [False, False]
    first, second = shop.load(OTHER).versions.order_by("number")
    assert warned() == [True, True]
    writing.restore(shop.user, first)
    assert warned() == [False, False]
    writing.restore(shop.user, second)
    assert warned() == [True, True]


def test_the_failed_run_names_the_table_and_each_cause_once(shop):
    shop.load()
    shop.publish(activity(metrics=[SPEND, SPEND | {"name": "again"}]))
    shop.load(OTHER)
    assert shop.run().error == CAUSE


def test_a_job_that_one_may_not_see_is_neither_named_nor_explained(shop, browse, teammate):
    shop.load()
    shop.elsewhere(shop.user, "private").publish(activity(source="shop.orders"))
    shop.load(OTHER)
    text = browse(teammate).get(PAGES[1]).text
    assert "A job that you may not see" in text
    assert "activity" not in text
    assert "amount" not in text
