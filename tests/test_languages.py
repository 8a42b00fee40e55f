import re
from datetime import date, datetime
from decimal import Decimal

from django import forms
from django.template import Context, Template
from django.utils import translation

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
