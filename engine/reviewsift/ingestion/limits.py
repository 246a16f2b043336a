"""Input size limits. Each check runs before the allocation that it guards."""

import gzip
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from xml.etree import ElementTree

import polars as pl
import polars.selectors as cs

from reviewsift.errors import UserError

MAX_BYTES = 4 * 2**30  # of a file, compressed or decompressed
MAX_ROWS = 10_000_000
MAX_CELLS = 200_000_000
MAX_REVIEW_CHARACTERS = 5_000_000
# Review text has a compression ratio between 3 and 30.
MAX_COMPRESSION_RATIO, MIN_RATIO_CHECK_BYTES = 200, 128 * 2**20

_CHUNK_BYTES = 2**24
_ROW = re.compile(rb' r="[A-Z]*(\d+)"')
_SHARED_STRING_CELL = re.compile(rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v[^<>]*>\s*0*(\d{1,9})""")
_MULTI_LETTER_COLUMN = re.compile(rb' r="([A-Z]{2,3})\d')


def check_size(name: str, size: int, compressed_size: int | None = None) -> None:
    if size > MAX_BYTES:
        raise UserError(f"{name} holds more than {MAX_BYTES / 2**30:g} GB of data. Split it into smaller files.")
    if compressed_size and size > max(MIN_RATIO_CHECK_BYTES, MAX_COMPRESSION_RATIO * compressed_size):
        raise UserError(
            f"{name} decompresses to more than {MAX_COMPRESSION_RATIO} times its size. "
            "If it holds reviews, save them as plain CSV."
        )


def check_shape(name: str, row_count: int, column_count: int) -> None:
    if row_count > MAX_ROWS:
        raise UserError(f"{name} has more than {MAX_ROWS:,} rows. Split it into smaller files.")
    if row_count * column_count > MAX_CELLS:
        raise UserError(f"{name} has more than {MAX_CELLS:,} cells. Remove the columns and rows that are not needed.")


def check_lines(name: str, text: bytes) -> None:
    """Reject a line count far above `MAX_ROWS`. The bound is loose because a review can span several lines."""
    check_shape(name, max(text.count(b"\n"), text.count(b"\r")) // 3, 1)


def check_gzip(name: str, raw: bytes) -> None:
    with gzip.open(io.BytesIO(raw)) as file:
        while file.read(_CHUNK_BYTES):
            check_size(name, file.tell(), len(raw))


def check_zip(name: str, archive: zipfile.ZipFile, compressed_size: int) -> None:
    check_size(name, sum(member.file_size for member in archive.infolist()), compressed_size)


def check_workbook(name: str, book: zipfile.ZipFile, compressed_size: int) -> None:
    """Check the loaded size of an xlsx file: each sheet is a dense array, and each cell copies its shared string."""
    string_sizes = _get_shared_string_sizes(book)
    text_bytes = 0
    for member in (member for member in book.namelist() if member.lower().endswith(".xml")):
        row_count, column_count = 0, 26
        for chunk in iterate_xml_chunks(book, member):
            last_row = _ROW.match(chunk, max(chunk.rfind(b' r="', 0, -16), 0))
            row_count = max(row_count, int(last_row[1][:12]) if last_row else 0)
            column_count = max([column_count, *map(parse_column_letters, set(_MULTI_LETTER_COLUMN.findall(chunk)))])
            for index, count in Counter(_SHARED_STRING_CELL.findall(chunk)).items():
                text_bytes += count * string_sizes.get(int(index), 0)
            check_size(name, text_bytes, compressed_size)
        check_shape(name, row_count, column_count)


def iterate_xml_chunks(book: zipfile.ZipFile, member: str) -> Iterator[bytes]:
    """Yield the bytes of `member` in chunks that end before a cell, so that no cell is split."""
    remainder = b""
    with book.open(member) as file:
        while chunk := file.read(_CHUNK_BYTES):
            chunk = remainder + chunk
            end = max(chunk.rfind(b"<c "), chunk.rfind(b"<mergeCell "))
            end = end if end > 0 and len(chunk) >= _CHUNK_BYTES else len(chunk)
            yield chunk[:end]
            remainder = chunk[end:]
    yield remainder


def _get_shared_string_sizes(book: zipfile.ZipFile) -> dict[int, int]:
    sizes: dict[int, int] = {}
    for member in (member for member in book.namelist() if member.lower().endswith("sharedstrings.xml")):
        with book.open(member) as file:
            for _, element in ElementTree.iterparse(file):
                if element.tag.rpartition("}")[2] == "si":
                    sizes[len(sizes)] = sum(len(text.encode()) for text in element.itertext())
                    element.clear()
    return sizes


def check_parquet(name: str, raw: bytes) -> None:
    table = pl.scan_parquet(raw)
    check_shape(name, table.select(pl.len()).collect().item(), table.collect_schema().len())
    sizes = table.select(cs.string().str.len_bytes().cast(pl.Int64).sum()).collect(engine="streaming")
    check_size(name, sum(column.item() for column in sizes), len(raw))


def parse_column_letters(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**index for index, letter in enumerate(reversed(letters)))
