import json

import pytest

from scheduling import jobs
from scheduling.definition_files import apply, dump
from scheduling.yaml_text import difference, parse_yaml
from tests.workshop import SPEND, activity, definition, tag
from workbench.engine.errors import UserError
from workbench.projects.models import Project

FILE = """
project: shop
timezone: Europe/London
objects:
  - {kind: tag, code: spend, method: metric, dataset: activity, metric: 消费}
  - kind: dataset
    code: activity
    name: "Activity: all"
    method: form
    source: orders
    date: {field: day}
    entity: {type: customer, field: customer}
    filter:
      any:
        - {field: region, op: not_in, value: [NO, 007, 1.10, "true"]}
        - {field: day, op: ge, value: 2024-03-01}
    metrics:
      - {name: 消费, function: sum, field: amount, window: {from: 9, to: 0}, lookup: levels}
      - {name: n, function: count, field: amount, window: {previous: month}}
    schedule: {at: 02:00}
  - {kind: lookup, code: levels, type: integer, codes: {1: One, 2: 2024}}
"""


def file(*objects, **top):
    return json.dumps({"project": "shop", "objects": objects, **top}).encode()


def test_objects_come_in_any_order_and_values_stay_as_written(shop):
    shop.load()
    apply(shop.user, FILE.encode())
    published = shop.job().published.definition
    assert published.filter.any[0].texts == ["NO", "007", "1.10", "true"]
    assert (published.schedule.at, Project.objects.get().timezone) == ("02:00", "Europe/London")
    shop.run()
    assert shop.rows("spend") == [(1, 12), (2, 11)]


def test_a_dump_applies_as_no_change_and_rebuilds_the_project_elsewhere(shop):
    shop.load()
    apply(shop.user, FILE.encode())
    text = dump(shop.user, Project.objects.get())
    assert [o.summary for o in apply(shop.user, text.encode())][1:] == ["unchanged", "unchanged"]
    copy = shop.elsewhere(shop.user, "copy")
    copy.load()
    apply(shop.user, text.replace("project: shop", "project: copy").encode())
    assert (
        parse_yaml(dump(shop.user, copy.project).encode())["objects"] == parse_yaml(text.encode())["objects"]
    )


def test_one_bad_object_changes_nothing(shop):
    shop.load()
    with pytest.raises(UserError, match=r"shop\.spend: Configuration Check: metric: .*no metric “gone”"):
        apply(shop.user, file(activity(), tag(metric="gone"), timezone="Asia/Tokyo"))
    assert (shop.project.jobs.count(), Project.objects.get().timezone) == (0, "UTC")


def test_a_check_changes_nothing(shop):
    shop.load()
    assert (
        len(apply(shop.user, file(activity(source="shop.orders"), tag(), project="new"), check_only=True))
        == 2
    )
    assert Project.objects.count() == 1


def test_a_metric_and_its_tag_can_be_renamed_together_and_a_draft_is_kept(shop):
    shop.build()
    jobs.save_draft(shop.user, shop.project, definition(activity(name="Mine")), shop.job().stamp)
    renamed = activity(metrics=[SPEND | {"name": "outlay"}])
    with pytest.raises(UserError, match=r"would break shop\.spend"):
        apply(shop.user, file(renamed))
    apply(shop.user, file(renamed, tag(metric="outlay")))
    assert shop.dataset("spend").view_fields == ["customer", "outlay"]
    assert shop.job().draft.definition.name == "Mine"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (
            file(activity(metrics=[SPEND | {"windw": 7}])),
            r"objects\[0\] \(activity\): metrics\[0\]\.windw: The key",
        ),
        (file(timezon="UTC"), "Did you mean “timezone”"),
        (file(timezone="London"), "“London” is not a time zone"),
        (file({"kind": "job", "code": "x"}), "“job” is not a kind. Use one of audience, checks, .* lookup,"),
        (file({"code": "x"}), "kind: This is required"),
        (file(activity(), activity()), "2 objects with the code “activity”"),
        (file(activity(source="b"), activity(code="b", source="activity")), "loop"),
        (file(activity(name="n" * 65)), "at most 64 characters"),
        (b"project: shop\nobjects: [\n", "not valid YAML at line 3"),
        (b"project: a\nproject: b\n", "line 2.*duplicate key"),
        (b"project: \xff\n", "not valid YAML"),
        (b"", "mapping of keys"),
        (b"objects: &a [*a]", "more than 1,000,000 values"),
        (b"[" * 3000, "nests too deeply"),
        (b"#" * (5 * 2**20 + 1), "at most 5,242,880 bytes"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_mistake_is_named_with_its_place(shop, source, message):
    with pytest.raises(UserError, match=message):
        apply(shop.user, source)


def test_a_difference_marks_the_lines_that_changed():
    lines = difference(activity(), activity(name="A, b", metrics=[SPEND | {"window": 30}]))
    assert [f"{sign}{text.strip()}" for sign, text in lines if sign != " "] == [
        "-- {name: spend, function: sum, field: amount, window: 7}",
        "+- {name: spend, function: sum, field: amount, window: 30}",
        "+name: 'A, b'",
    ]
