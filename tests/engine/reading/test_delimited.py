import codecs
import csv
import gzip
import io
import random

import pytest

from tests.engine.reading.support import load, refusal
from workbench.engine.reading import blocks, decoding, delimited

ROWS = [(1, "x"), (2, "y")]


@pytest.fixture
def small_blocks(monkeypatch):
    """Sends a small file down the path of a large one."""
    monkeypatch.setattr(decoding, "CHUNK_LENGTH", 201)
    monkeypatch.setattr(delimited, "START_LENGTH", 200)
    monkeypatch.setattr(blocks, "TAIL_LENGTH", 60)


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_any_common_separator_and_line_end_is_found(separator, ending):
    loaded = load(f'id~"a,b"{ending}1~x{ending}2~"y"'.replace("~", separator).encode())
    assert (loaded.names, loaded.rows, loaded.detected["separator"]) == (["id", "a,b"], ROWS, separator)


def test_commas_inside_cells_do_not_outvote_the_separator():
    assert load("Name;Price, EUR;Tax, EUR / a;1,5;2,5").names == ["Name", "Price, EUR", "Tax, EUR"]


def test_another_separator_can_be_given():
    assert load("id v / 1 x / 2 y", separator=" ").rows == load("sep=: / id:v / 1:x / 2:y").rows == ROWS


@pytest.mark.parametrize(
    "cells",
    [
        ["hello", "red;blue"],
        ["red;blue", "green;yellow"],
        ["Smith, John", "Doe, Jane", "Roe, Rita"],
        ["12 Main St, Springfield, IL", "3 High St, Salem, OR"],
    ],
)
def test_a_header_without_a_separator_means_one_column(cells):
    loaded = load(" / ".join(["note", *cells]))
    assert (loaded.names, loaded.values) == (["note"], cells)


def test_one_column_may_have_decimal_commas():
    assert load("amount / 1,5 / 2,5").values == [1.5, 2.5]


@pytest.mark.parametrize(
    "above",
    [
        "Orders",
        " / ",
        "Orders,, / ,,",
        "Orders, all regions",
        "# made by hand / # on a Monday",
        "Account:,12345 / Owner,Ann / ",
        '"Orders of March / and April"',
    ],
)
def test_notes_above_the_header_are_skipped_and_reported(above):
    loaded = load(f"{above} / id,v,w / 1,x,3 / 2,y,4")
    assert (loaded.names, len(loaded.rows)) == (["id", "v", "w"], 2)
    assert f"above the header on line {above.count(' / ') + 2}" in loaded.report


@pytest.mark.parametrize(
    "below",
    ["Exported by the shop", "Source: shop,", " / End", "(2 rows)", " / Made on 1 May, 2024, by Ann", "```"],
)
def test_notes_below_the_table_are_skipped_and_reported(below):
    loaded = load(f"id,v / 1,x / 2,y / {below}")
    assert loaded.rows == ROWS
    assert "1 line of notes below the table" in loaded.report


@pytest.mark.parametrize("last", ["Bob", "Mary Jane Watson", "Maria de la Cruz y Ortega,", "7"])
def test_a_last_row_with_one_cell_is_not_a_note(last):
    assert load(f"name,age / Al,3 / {last}").rows == [("Al", 3), (last.rstrip(","), None)]


@pytest.mark.parametrize(
    "last",
    [
        [" / Mary Jane", "Jo Ann,"],
        [" / Maria de la Cruz y Ortega"],
        ["Maria de la Cruz y Ortega"],
        ["Mission: Impossible,"],
        [" / 欧阳娜娜"],
    ],
)
def test_last_rows_that_only_might_be_notes_are_kept(last):
    loaded = load(" / ".join(["name,city / Ann,Oslo / Bob,Rome", *last]))
    assert loaded.rows[2:] == [(line.strip(" /,"), None) for line in last]


@pytest.mark.parametrize("below", ["Exported by the shop", " / Source: shop,", " / All prices include tax."])
def test_plain_notes_below_a_table_of_words_are_skipped(below):
    assert len(load(f"name,city / Ann,Oslo / Bob,Rome / {below}").rows) == 2


@pytest.mark.parametrize(
    "content",
    [
        "Customer name / Smith,John / Doe,Jane / Roe,Ann",
        "address / Main St,Salem,OR / High St,Springfield,IL / Elm St,Austin,TX",
    ],
)
def test_a_header_that_cannot_be_told_from_a_title_is_asked_for(content):
    question = refusal(load, content)
    assert "--header-row" in str(question)
    assert (question.option, [line for line, _ in question.choices]) == ("header_row", ["1", "2"])
    assert load(content, header_row=1).values == content.split(" / ")[1:]
    assert len(load(content, header_row=2).rows) == 2


@pytest.mark.parametrize("title", ["Customer report", "Customers of 2024", "# by hand", "Our customers / "])
def test_a_plain_title_above_a_table_of_words_is_skipped(title):
    assert load(f"{title} / name,city / Ann,Oslo / Bob,Rome").names == ["name", "city"]


def test_a_last_row_that_lacks_its_separator_is_not_a_note():
    assert load("id,v / 1,x / 2 y").rows == [("1", "x"), ("2 y", None)]


def test_the_user_names_the_header_line():
    content = 'a,b / "unclosed / id,v / 1,x / 2,y /  / '
    assert load(content, header_row=3).rows == ROWS
    assert "no header on line 60" in str(refusal(load, content, header_row=60))
    assert "no header on line 2" in str(refusal(load, "a /  / b", header_row=2))


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("a,b / 1,2,3 / 4,5,6", 2),
        ("a,b / x,y,z / p,q,r", 2),
        ("name,city / Bob,Paris,France,EU / Al,Rome", 2),
        ("a,b / 1,2 / 3,4,5", 3),
        ("a,b / 1,2 / Smith, J,", 3),
        ("a,b / 1,2 / Smith, John Paul,5", 3),
        ('Title /  / a,b / 1,"two / lines" /  / 3,4,5 / 6,7', 7),
    ],
)
def test_a_row_with_too_many_cells_fails_with_its_line(content, line):
    assert str(refusal(load, content)).startswith(f"Line {line} has")


def test_a_separator_that_ends_every_line_adds_no_column():
    assert load("id,v, / 1,x, / 2,y,").rows == load("id,v / 1,x, / 2,y,").rows == ROWS


def test_blank_lines_are_skipped_and_short_rows_filled():
    loaded = load("id,v / 1,x /  /    / , / 2 / 3,z")
    assert loaded.rows == [(1, "x"), (2, None), (3, "z")]
    assert "Skipped 3 blank lines (first on line 3)." in loaded.report
    assert "Filled 1 short row (line 6) with NULL." in loaded.report


def test_a_blank_line_of_spaces_does_not_change_a_type_when_nothing_is_trimmed():
    assert load("id,v / 1,x /    / 2,y", trim=False).rows == ROWS


def test_blank_lines_are_null_in_a_file_of_one_column():
    assert load(b"n\n1\n\n2\n\n").values == [1, None, 2, None]


def test_blank_and_repeated_headers_get_distinct_names():
    assert load(",a,A,a_2,a / 1,2,3,4,5").names == ["column_1", "a", "A_3", "a_2", "a_4"]


def test_headers_and_cells_are_trimmed_unless_the_user_says_not_to():
    content = "id, v / 1,\u00a0x\t / 2, "
    trimmed, kept = load(content), load(content, trim=False)
    assert (trimmed.names, trimmed.values) == (["id", "v"], ["x", None])
    assert "Trimmed the spaces around 3 cells." in trimmed.report
    assert (kept.names, kept.values) == (["id", " v"], ["\u00a0x\t", " "])


@pytest.mark.parametrize(
    ("cell", "value"),
    [('"a ""b"", c"', 'a "b", c'), (' "a,b" ', "a,b"), ('5" nail', '5" nail'), ('"Big" sale', '"Big" sale')],
)
def test_quotes_are_removed_only_where_they_enclose_a_cell(cell, value):
    assert load(f"v,id / {cell},1").rows == [(value, 1)]


@pytest.mark.parametrize("rest", ['2,"open', '2,"open / 3,z', '2,"open / 3,"z"', r'2,"a \"b\" c"'])
def test_an_unclosed_quote_fails_with_its_line(rest):
    assert "Line 3 has a quote" in str(refusal(load, f"id,v / 1,x / {rest}"))


@pytest.mark.parametrize("content", [b"", b" \n\n", codecs.BOM_UTF8, gzip.compress(b"", mtime=0)])
def test_an_empty_file_is_refused(content):
    assert str(refusal(load, content)) == "The file is empty."


def test_a_header_alone_gives_text_fields_and_no_rows():
    loaded = load("id,v")
    assert (loaded.names, loaded.types, loaded.rows) == (["id", "v"], ["text", "text"], [])


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("utf-8-sig", "é"), ("utf-16", "北京"), ("utf-16-le", "é"), ("gb18030", "北京"), ("cp1252", "Köln €")],
)
def test_the_encoding_is_detected(encoding, text):
    loaded = load(f"id,city\n1,{text}\n".encode(encoding))
    assert (loaded.names, loaded.values, loaded.detected["encoding"]) == (["id", "city"], [text], encoding)


@pytest.mark.parametrize("plain_rows", [0, 3000])
@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Привет мир"),
        ("cp1251", "Москва"),
        ("koi8-r", "Привет мир"),
        ("cp1253", "Καλημέρα κόσμε"),
        ("cp932", "こんにちは東京"),
        ("cp949", "안녕하세요"),
    ],
)
def test_a_rare_encoding_is_asked_about(encoding, text, plain_rows):
    content = ("id,city\n" + "1,New York\n" * plain_rows + f"2,{text}\n").encode(encoding)
    question = refusal(load, content)
    assert "--encoding" in str(question)
    assert load(content, encoding=question.choices[0][0]).values[-1] == text


@pytest.mark.parametrize("text", ["Müller", "£5", "café", "Åse Søren", "São Paulo"])
def test_western_letters_need_no_question(text):
    assert load(f"id,city\n1,{text}\n".encode("cp1252"), types={"city": "text"}).values == [text]


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("bad", [b"\xff\n3,z\n", b"\0\n", "é".encode()[:1]])
def test_bytes_that_are_not_text_fail_with_their_line(bad):
    error = refusal(load, b"id,v\n" + b"1,x\n" * 5000 + b"2," + bad, encoding="utf-8")
    assert str(error).startswith("Line 5,002 is not valid utf-8")


def test_the_users_encoding_is_used_strictly():
    content = "id,city\n1,Rome\n2,Москва\n".encode("cp1251")
    assert load(content, encoding="cp1251").values == ["Rome", "Москва"]
    error = str(refusal(load, content, encoding="utf-8"))
    assert "Line 3 is not valid utf-8" in error
    assert "--encoding" in error


def test_a_byte_order_mark_is_no_part_of_the_first_name():
    assert load("\ufeffid,v", encoding="utf-8").names == ["id", "v"]


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("seed", range(12))
def test_a_file_of_many_blocks_gives_its_rows_and_true_line_numbers(seed):
    chance = random.Random(seed)
    pieces = ["a", "é", " ", ",", '"', "\n", "\r\n"][: 2 + seed % 6]
    rows = [(at, f"<{''.join(chance.choices(pieces, k=4))}>") for at in range(150)]
    ending = chance.choice(["\n", "\r\n"])
    out = io.StringIO(f"id,v{ending}", newline="")
    out.seek(0, io.SEEK_END)
    for row in rows:
        csv.writer(out, lineterminator=ending).writerow(row)
        out.write(ending * (chance.random() < 0.05))
    text = out.getvalue()
    assert load(f"{text}Made by the shop".encode()).rows == rows

    at = text.index("\n100,") + 1
    line = text[:at].count("\n") + 1
    for bad in ("x,y", "1,2,3", '1,"a"b"'):
        error = refusal(load, f"{text[:at]}{bad}{ending}{text[at:]}".encode(), types={"id": "integer"})
        assert str(error).startswith(f"Line {line} has")


@pytest.mark.usefixtures("small_blocks")
def test_a_type_is_settled_across_blocks():
    filler = " / 1,04/02/2024,,1" * 60
    loaded = load(f"a,b,c,d{filler} / 2.5,25/02/2024,7,007{filler}")
    assert loaded.types == ["decimal(18,1)", "date", "integer", "text"]
    assert {row[1].month for row in loaded.rows} == {2}


@pytest.mark.usefixtures("small_blocks")
def test_an_unclosed_quote_does_not_fill_the_memory(monkeypatch):
    monkeypatch.setattr(blocks, "ROW_LENGTH", 500)
    error = refusal(load, 'id,v / 1,x / 2,"open' + " / 3,z" * 500)
    assert "The row on line 3 has more than 500 characters" in str(error)
