import pytest

from tests.engine.reading.support import load, refusal


@pytest.mark.parametrize(
    "text",
    [
        "name,n / Al,3 / Bo,4 / Total,7",
        "id,n / 1,3 / 2,4 / Total,99 /  / Source: shop",
        "name;n / Al;1.000,5 / Bo;4,5 / Summe:;1.005,0",
        "name,city,n / Al,Rome,3 / Bo,Oslo,4 / 合计,,8",
        "id,n / 1,3 / 2,4 / 3,5 / ,12",
        "name,n / Al,3 / Bo,4 / Grand Total,9",
    ],
)
def test_a_row_of_totals_is_asked_about(text):
    question = refusal(load, text)
    assert (question.option, "--totals skip" in str(question)) == ("totals", True)
    skipped = load(text, totals="skip")
    assert "Skipped the totals on line" in skipped.report
    assert skipped.rows[-1][0] in ("Bo", 2, 3)
    assert len(load(text, totals="keep").rows) == len(skipped.rows) + 1


@pytest.mark.parametrize(
    "text",
    [
        "firm,n / Shell,3 / BP,5 / Total,4",
        "id,n / 1,1 / 2,2 / 3,3",
        "id,n / 1,3 / 2,4 / ,7",
        "name,n / Al,unknown / Bo,4 / Cy,5",
        "name,n / Al,(none) / Bo,4 / Cy,5",
        "name,unit / Salt,kg / Milk,l / Rope,m",
    ],
)
def test_an_ordinary_first_or_last_row_is_loaded(text):
    assert len(load(text).rows) == 3


def test_a_row_of_units_is_asked_about():
    text = "name,weight,price / ,kg,(EUR) / Al,3,4.5 / Bo,4,5.5"
    assert refusal(load, text).option == "units"
    assert load(text, units="skip").types == ["text", "integer", "decimal(18,1)"]
    assert load(text, units="keep").rows[0] == (None, "kg", "(EUR)")


@pytest.mark.parametrize(
    "text",
    [
        "name,n / Al,3 / Bo,4 / Subtotal,7 / Cy,5 / Subtotal,5 / Grand Total,12",
        "name,n / Al,3 / Bo,4 / Total,7 / Cy,5 / Total,5",
        "area,name,n / East,Al,$3 / East,Bo,$4 / East Total,,$7 / West,Cy,$5 / West Total,,$5 / Total,,$12",
        "area,name,n / 东,Al,3 / 东,Bo,4 / 东,小计,7 / 合计,,7 / 西,Cy,5",
    ],
)
def test_subtotals_are_asked_about(text):
    question = refusal(load, text)
    assert (question.option, "Line 4 looks like a row of subtotals" in str(question)) == ("totals", True)
    skipped = load(text, totals="skip")
    assert skipped.values == [3, 4, 5]
    assert "Skipped 2 subtotal rows (first on line 4)." in skipped.report
    assert len(load(text, totals="keep").rows) == text.count(" / ")


@pytest.mark.parametrize(
    "text",
    [
        "firm,rank / Shell,1 / BP,2 / Total,3 / Eni,4",
        "id,firm / 1,Shell / 2,BP / 3,Total / 4,Eni",
        "item,n / Soap,1 / Gel,2 / Colgate Total,3 / Comb,4",
        "field,width / Name,20 / Subtotal,8 / Tax,6 / Note,90",
    ],
)
def test_a_row_that_only_resembles_a_subtotal_is_loaded(text):
    assert len(load(text).rows) == 4
