import re
from datetime import date, datetime
from decimal import Decimal

import polib
import pytest
from django import forms
from django.template import Context, Template
from django.utils import translation

from etl.sql.parsing import parse_script
from scheduling.schedules import Schedule
from tags.serving import keys
from tests.workshop import DAY
from workbench.catalog.checks.definitions import RuleDefinition
from workbench.catalog.checks.models import Result
from workbench.catalog.checks.rules import check_now, save_rule
from workbench.catalogues import LOCALE
from workbench.engine.budget import Budget
from workbench.engine.errors import Invalid
from workbench.engine.language.queries import compile_query
from workbench.engine.macros import Macros
from workbench.projects.models import AuditEntry

CHINESE = {"Accept-Language": "zh-CN,zh;q=0.9"}


def test_a_language_chosen_before_signing_in_is_kept(db, client):
    assert "(machine-translated)" in client.get("/sign-in/").text
    page = client.post("/language/", {"language": "zh-hans", "next": "/sign-in/"}, follow=True).text
    assert '<html lang="zh-hans">' in page
    assert "（机器翻译）" in page


def test_the_browsers_language_holds_until_one_is_chosen(owner, browse):
    client = browse(owner)
    assert '<html lang="zh-hans">' in client.get("/projects/", headers=CHINESE).text
    assert client.post("/language/", {"language": "en", "next": "https://elsewhere.example/"}).url == "/"
    assert '<html lang="en">' in client.get("/projects/", headers=CHINESE).text


def test_numbers_and_dates_are_written_alike_in_both_languages():
    template = Template(
        '{{ n }} {{ n|intcomma }} {{ x }} {{ x|floatformat:"0g" }} {{ day }} {{ at }} {{ inputs }}'
    )
    day, at = date(2024, 3, 1), datetime(2024, 3, 1, 9, 5)

    def written(language):
        with translation.override(language):
            inputs = forms.DateInput().format_value(day), forms.DateTimeInput().format_value(at)
            values = {"n": 1234567, "x": Decimal("12345.5"), "day": day, "at": at, "inputs": " ".join(inputs)}
            return template.render(Context(values))

    assert written("zh-hans") == written("en")
    assert written("en").startswith("1234567 1,234,567 12345.5 12,346 2024-03-01 2024-03-01 09:05 2024-03-01")


def test_scripts_get_the_pages_language_from_an_address_that_can_be_cached(owner, browse, client):
    page = browse(owner).get("/projects/", headers=CHINESE).text
    script = client.get(re.search(r'src="(/language/zh-hans\.js\?v=\d+)"', page)[1])
    assert "immutable" in script["Cache-Control"]
    assert "django.gettext" in script.text
    assert client.get("/language/fr.js").status_code == 404


def test_names_stay_text_inside_a_translated_sentence(owner, browse):
    page = browse(owner).get("/search/", {"q": "<b>%(x)s"}, headers=CHINESE).text
    assert "“&lt;b&gt;%(x)s”的搜索结果" in page


def test_a_message_and_its_translation_have_the_same_placeholders():
    def placeholders(text):
        return set(re.findall(r"(?<!\$)\{\w+[^{}]*\}|%\(\w+\)s", text))

    entries = polib.pofile(LOCALE / "messages/zh_Hans/LC_MESSAGES/django.po").translated_entries()
    pairs = [(each.msgid_plural or each.msgid, each.msgstr or each.msgstr_plural[0]) for each in entries]
    assert pairs
    assert [english for english, chinese in pairs if placeholders(english) != placeholders(chinese)] == []


def test_a_remembered_refusal_is_in_each_readers_language():
    def refusals(language):
        with translation.override(language), pytest.raises(Invalid) as refused:
            compile_query("SELECT nvl(1, 2)", {}, Macros(DAY))
        with translation.override(language):
            return str(refused.value), str(parse_script("").faults[0])

    assert refusals("zh-hans") == ("函数“nvl”不存在。 请使用 coalesce。", "还没有语句，请编写一条。")
    assert refusals("en") == (
        "There is no function “nvl”. Use coalesce.",
        "There is no statement yet. Write one.",
    )


@pytest.mark.parametrize(
    ("schedule", "english", "chinese"),
    [
        ({"at": "02:30"}, "Daily at 02:30", "每天 02:30"),
        (
            {"at": "02:30", "weekdays": [1, 5]},
            "Weekly on Monday, Friday at 02:30",
            "每周（星期一、星期五）02:30",
        ),
        ({"at": "01:00", "every": {"hours": 2}}, "Every 2 hours from 01:00", "从 01:00 起每 2 小时"),
    ],
)
def test_a_schedule_is_described_in_the_readers_language(schedule, english, chinese):
    assert Schedule.parse(schedule).in_words() == english
    with translation.override("zh-hans"):
        assert Schedule.parse(schedule).in_words() == chinese


def test_what_is_stored_stays_english_whoever_asked_for_it(shop):
    shop.load()
    dataset = shop.dataset("orders")
    with translation.override("zh-hans"):
        rule = save_rule(shop.user, dataset, RuleDefinition(check="not_empty", field="amount"))
        assert str(rule) == "amount 不为空"
        check_now(shop.user, dataset, Budget())
    assert Result.objects.get().words == "amount is not empty"
    assert AuditEntry.objects.filter(action__contains="the warning check “amount is not empty”").exists()


def test_the_api_answers_in_english(shop, client):
    _, secret = keys.make(shop.user, shop.project, "Mail", ["runs"], 30, 10, ())
    answer = client.post(
        "/api/v1/jobs/gone/runs",
        {},
        "application/json",
        headers=CHINESE | {"Authorization": f"Bearer {secret}"},
    )
    assert "There is no job shop.gone." in answer.text
