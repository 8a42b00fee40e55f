"""Offline datasets, tags and audiences."""

from tests.on_spark.support import again
from tests.tags.audiences.test_members import LISTED
from tests.tags.conftest import tagged  # noqa: F401 - a fixture
from tests.tags.offline import test_methods as offline
from tests.tags.support import ids, result, when
from tests.tags.tagging import test_methods as tagging
from tests.workshop import audience
from workbench.engine.engines import Engine

test_mapping_and_query = again(offline.test_both_methods_give_one_row_for_each_id_and_count_those_with_none)
test_repeated_id = again(offline.test_a_repeated_id_fails_the_run_and_is_named)
test_dated_mapping = again(offline.test_a_dated_mapping_reads_the_business_date_alone_and_keeps_each_result)
test_list = again(tagging.test_a_list_reports_unknown_ids_and_refuses_two_values_for_one)


def test_each_method_gives_its_rows(tagged):  # noqa: F811
    for at, (data, expected, _) in enumerate(tagging.CASES):
        assert result(tagged, tagged.publish(data | {"code": f"case_{at}"}).code) == expected, data


def test_an_audience_has_the_same_members_in_the_same_groups(tagged, watched):  # noqa: F811
    tagged.load("customer\n" + "\n".join(map(str, range(10, 1000))), "listed")
    split = {"holdout": 10, "groups": [{"name": "a", "percent": 50}, {"name": "b", "percent": 50}]}
    tagged.publish(audience(when=when("spend", "gt", 50), include=[LISTED], split=split))
    found = [(ids(tagged, engine=each), tagged.rows("buyers_groups")) for each in (None, Engine.PANDAS)]
    assert found[0] == found[1]
    assert len(found[0][1]) == 993
    assert max(watched) < 20
