import gzip
import io
import subprocess
import sys
import tracemalloc
import zipfile

import pytest
import xlsxwriter

from ingestion_helpers import (
    CONTENT_BY_FORMAT,
    ROWS,
    create_workbook,
    create_zip,
    format_csv,
    read_content,
)
from reviewsift import UserError
from reviewsift.ingestion import limits


@pytest.mark.parametrize(
    "compressed", [gzip.compress(b"text\n" + b"a" * 200_000), create_workbook(A=[["a" * 30_000]] * 5000)]
)
def test_decompressed_size_is_limited(compressed, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    with pytest.raises(UserError, match="Split it"):
        read_content(compressed)


@pytest.mark.parametrize(
    ("name", "compressed"),
    [("gzip", lambda: gzip.compress(b"a" * 140 * 2**20, 6)), ("xlsx", lambda: create_padded_workbook(140 * 2**20))],
)
def test_compression_ratio_is_limited_in_bounded_memory(name, compressed):
    content = compressed()
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match="decompresses to more than 200 times"):
            read_content(content)
        assert tracemalloc.get_traced_memory()[1] < 100 * 2**20
    finally:
        tracemalloc.stop()


def create_padded_workbook(size):
    buffer = io.BytesIO(create_workbook(A=ROWS))
    with zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/worksheets/sheet2.xml", b" " * size)
    return buffer.getvalue()


def test_sheet_dimensions_are_limited():
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["text", "It is good"])
        sheet.write(1_000_000, 16_000, "x")
    with pytest.raises(UserError, match="Remove the columns"):
        read_content(buffer.getvalue())


@pytest.mark.parametrize("form", ["csv", "json", "xlsx"])
def test_row_count_is_limited(form, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    with pytest.raises(UserError, match="more than 2 rows"):
        read_content(CONTENT_BY_FORMAT[form])


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_DATA")
def test_repeated_shared_string_is_refused_under_a_memory_cap(tmp_path):
    with zipfile.ZipFile(io.BytesIO(create_workbook(A=[["text"], *[["MARKER"]] * 10_000]))) as book:
        members = {name: book.read(name).replace(b"MARKER", b"a" * 2**20) for name in book.namelist()}
    (path := tmp_path / "reviews.xlsx").write_bytes(create_zip(members))
    script = """import resource, sys
from reviewsift.ingestion.sources import open_source
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
open_source(sys.argv[1])"""
    result = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True, check=False)
    assert "UserError: reviews.xlsx holds more than 4 GB" in result.stderr


def test_nested_archive_is_refused():
    with pytest.raises(UserError, match="archive inside an archive"):
        read_content(create_zip({"a.zip": create_zip({"a.csv": format_csv(ROWS)})}))
