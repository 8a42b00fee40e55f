import re

import polib
import pytest

from workbench.catalogues import LOCALE

CATALOGUES = sorted(str(file.relative_to(LOCALE)) for file in LOCALE.rglob("*.po"))
PLACEHOLDER_OR_TAG = re.compile(r"%\(\w+\)|%[sd%]|(?<!\$)\{\w+(?=[}:!.\[])|</?[a-z][^>]*>")


def texts(catalogue):
    for entry in polib.pofile(LOCALE / catalogue):
        yield entry, entry.msgid_plural or entry.msgid, entry.msgstr_plural.get(0, entry.msgstr)


@pytest.mark.parametrize("catalogue", CATALOGUES)
def test_every_text_is_translated_with_its_placeholders_and_markup(catalogue):
    wrong = [
        english
        for entry, english, translated in texts(catalogue)
        if not entry.translated()
        or set(PLACEHOLDER_OR_TAG.findall(english)) != set(PLACEHOLDER_OR_TAG.findall(translated))
    ]
    assert wrong == []


def test_no_translation_can_end_an_attribute_or_open_a_tag():
    for _, english, translated in texts("pages/zh_Hans/LC_MESSAGES/django.po"):
        assert set(re.findall("[\"'<]", translated)) <= set(english), english


def test_a_text_of_both_the_pages_and_the_messages_has_one_translation():
    """Django would take that of the pages for both. Where they must differ, give one a context."""
    pages, messages = (
        {(entry.msgctxt, english): translated for entry, english, translated in texts(catalogue)}
        for catalogue in CATALOGUES
        if catalogue.endswith("django.po")
    )
    assert {text for text in pages.keys() & messages.keys() if pages[text] != messages[text]} == set()
