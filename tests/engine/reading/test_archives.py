import gzip
import io
import zipfile
from decimal import Decimal

import pytest

from tests.engine.reading.support import load, refusal
from workbench.engine.reading.options import ReadLimits


def zipped(members):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def test_the_files_of_a_zip_make_one_table_whose_types_suit_them_all():
    members = {
        "b.csv.gz": gzip.compress(b"N;ID;late\n2,5;007;3\n"),
        "a.csv": "id,n,late\n1.50,1,\n",
        "README.txt": "Hello",
        "__MACOSX/._a.csv": "\0",
    }
    loaded = load(zipped(members), "all.zip")
    assert loaded.rows == [("1.50", Decimal(1), None), ("007", Decimal("2.5"), 3)]
    assert "Left out “README.txt”" in loaded.report


@pytest.mark.parametrize(
    ("second", "message"), [("a,c\n1,2\n", "lacks “b” and adds “c”"), ("a,b\n1,2\n1,2,3\n", "2.csv: Line 3")]
)
def test_the_file_at_fault_is_named(second, message):
    assert message in str(refusal(load, zipped({"1.csv": "a,b\n1,2\n", "2.csv": second})))


def test_a_damaged_or_nested_zip_is_refused():
    whole = zipped({"a.csv": "".join(f"{n}\n" for n in range(999))})
    assert "cut off" in str(refusal(load, whole[:-30]))
    assert "damaged" in str(refusal(load, whole[:200] + bytes(9) + whole[209:]))
    assert "inside an archive" in str(refusal(load, zipped({"a.zip": whole})))


def test_the_unpacked_limit_is_for_all_the_files_together():
    members = {f"{n}.csv.gz": gzip.compress(b"a\n" * 300) for n in range(4)}
    assert "limit of 2,000" in str(refusal(load, zipped(members), limits=ReadLimits(unpacked_bytes=2000)))
