import pytest

from scheduling import definition_files
from scheduling.logical import sections
from scheduling.misfits import misfits_reading
from tests.scheduling.logical.tables import dimension, joined
from tests.scheduling.staleness.late import stale
from tests.workshop import SPEND


def test_late_rows_mark_what_was_made_through_it(star):
    star.publish(joined(metrics=[SPEND]))
    star.run()
    star.load("customer,day,amount,region\n1,2024-03-09,1,east\n1,2024-02-01,1,east\n", mode="append")
    assert stale() == {("activity", 10)}
    star.run()
    star.load("customer,day,amount,region\n1,2024-02-02,1,east\n", mode="append")
    assert stale() == set()


@pytest.mark.parametrize("fields", [["id", "city"], []], ids=["chosen", "all"])
def test_a_load_that_drops_a_field_of_it_warns(star, fields):
    star.publish(dimension(fields=fields))
    assert misfits_reading(star.user, star.dataset("people")) == []
    [misfit] = misfits_reading(star.user, star.load("id,secret\n1,a\n", "people"))
    assert str(misfit) == "Reading shop.buyers will fail. It shows “city”, which shop.people no longer has."


def test_a_dump_keeps_the_names_of_sections_and_areas(star):
    area = sections.areas_of(star.project).get()
    area.name, area.section.name = "Sales, net", "零售"
    for each in (area, area.section):
        sections.save(star.user, star.project, each)
    text = definition_files.dump(star.user, star.project)
    copy = star.elsewhere(star.user, "copy")
    copy.load()
    copy.load("id,city\n1,Oslo\n", "people")
    definition_files.apply(star.user, text.replace("project: shop", "project: copy").encode())
    assert [(a.section.name, a.name) for a in sections.areas_of(copy.project)] == [("零售", "Sales, net")]
