from django.urls import reverse

from scheduling.configuring import upstreams
from scheduling.logical.form import LogicalForm
from tags.offline.editors.form import FormEditor
from tests.scheduling.logical.tables import fact, joined
from tests.workshop import definition


def test_sections_and_areas_are_named_and_go_only_when_empty(star, browse):
    client, area = browse(star.user), reverse("subject_area_edit", args=["shop", "retail", "sales"])
    new = reverse("section_new", args=["shop"])
    assert "has this code" in client.post(new, {"name": "Again", "code": "retail"}).text
    client.post(new, {"name": "Finance", "code": "finance"})
    client.post(area, {"name": "销售"})
    assert "销售" in client.get(star.job("facts").get_absolute_url()).text
    assert "It holds shop.buyers" in client.post(area, {"name": "销售", "delete": "yes"}).text
    listed = reverse("logical_tables", args=["shop"])
    assert ["/facts/" in client.get(listed, {"section": s}).text for s in ("retail", "finance")] == [
        True,
        False,
    ]
    client.post(reverse("section_edit", args=["shop", "finance"]), {"delete": "yes"})
    assert [each.code for each in star.project.sections.all()] == ["retail"]


def test_the_editor_gives_back_what_it_opened_and_previews_it(star):
    job = star.job("facts")
    form = LogicalForm(star.user, star.project, job, LogicalForm.values_of(star.project, job), validate=True)
    assert form.is_valid()
    stated = definition({"kind": "logical", "code": "facts"} | form.stated())
    assert stated.same_as(definition(fact()))
    assert form.preview(stated)["notes"] == ["It has 5 rows."]


def test_the_offline_form_narrows_its_tables_and_keeps_its_associations(star):
    job = star.publish(joined())
    values = FormEditor.values_of(star.user, star.project, job)
    editor = FormEditor(star.user, star.project, job, values, "logic")
    assert list(editor.form.tables) == ["facts"]
    assert editor.logic().associations is True
    assert editor.preview().total == 2


def test_the_dependency_picker_offers_logical_tables_with_their_fields(star):
    offers = upstreams.offers(star.user, star.project, "fac")
    assert [(each["optgroup"], each["job"]) for each in offers] == [("logical", "facts")]
    survey = upstreams.Edited(star.user, star.publish(joined()), []).survey([{"job": "facts"}])
    assert survey["jobs"]["facts"]["fields"] == ["who", "day", "amount", "buyer.id", "buyer.town"]


def test_a_filter_suggests_the_values_of_a_dimension(star, browse):
    answer = browse(star.user).get(
        star.dataset("facts").url("logical_values"), {"field": "buyer.town", "q": "os"}
    )
    assert "Oslo" in answer.text
    assert "Rome" not in answer.text
