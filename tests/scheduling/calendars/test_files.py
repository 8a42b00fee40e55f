from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from scheduling.calendars import editing
from scheduling.calendars.days import Day
from scheduling.calendars.files import export_days, import_days
from scheduling.calendars.finding import find_calendar
from tests.scheduling.calendars.support import shop_days
from workbench.engine.errors import UserError

START = b"date,workday,label\n2024-03-08,false,Closed\n"


@pytest.fixture
def bring(administrator):
    shop_days(administrator)

    def bring(content):
        stamp = str(editing.find_custom("shop_days").stamp)
        return import_days(administrator, "shop_days", SimpleUploadedFile("days.csv", content), stamp)

    return bring


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_a_file_sets_the_dates_that_it_has(bring, encoding):
    text = "Label;Date;Workday\r\n春节大促销活动;2024/3/9;YES\r\n\r\n;20240308;0\r\nFair;2024-03-07;\r\n"
    assert bring(text.encode(encoding)) == 3
    days = [find_calendar("shop_days").day(date(2024, 3, day)) for day in (6, 7, 8, 9)]
    assert days == [
        Day(True, False),
        Day(True, False, "Fair"),
        Day(False, True),
        Day(True, False, "春节大促销活动"),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (START + b"\n2024-02-30,true,\n", "Line 4: “2024-02-30” is not a date"),
        (START + b"03/04/2024,true,\n", "Line 3: “03/04/2024” is not a date"),
        (START + b"2024-03-09,maybe,\n", "Line 3: “maybe” does not say"),
        (START + b"2024-03-08,true,\n", "Line 3: 2024-03-08 is already on line 2"),
        (START + b"2025-01-01,true,\n", "Line 3: .* does not cover 2025-01-01"),
        (START + b"2024-03-09,true,a,b\n", "Line 3: It has 4 cells"),
        (START + b"2024-03-09,true," + b"x" * 201, "Line 3: The label has 201"),
        (START + b'2024-03-09,true,"Sale\n', "Line 3 has a quote"),
        (b"day,workday\n2024-03-09,true\n", "Line 1: There is no column “date”"),
        (b"date,holiday\n2024-03-09,true\n", "Line 1: “holiday” is not"),
        (b"date\n2024-03-09\n", "Line 1: There is no column “workday”"),
        (b"date,workday\n", "no dates"),
        (b"", "empty"),
        (b"PK\x03\x04\x00", "not a CSV file"),
        (bytes(range(256)) * 4, "Save it as CSV in UTF-8"),
    ],
)
def test_a_wrong_file_names_its_line_and_cause_and_changes_nothing(bring, content, cause):
    with pytest.raises(UserError, match=cause):
        bring(content)
    assert editing.find_custom("shop_days").changes == {}


def test_an_export_is_safe_in_a_spreadsheet_and_imports_as_it_was(bring):
    bring(START + b'2024-03-09,true,"=2+3, ""big"""\n')
    before = editing.find_custom("shop_days").changes
    exported = export_days(find_calendar("shop_days"))
    assert b"\n2024-03-08,false,Closed\n2024-03-09,true,\"'=2+3" in exported
    assert bring(exported) == 366
    assert editing.find_custom("shop_days").changes == before
