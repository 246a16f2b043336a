"""Parses the bytes of a file into a table. The format is detected from the contents."""

import gzip
import io
import re
import zipfile
import zlib
from dataclasses import replace
from xml.etree import ElementTree

import charset_normalizer
import fastexcel
import polars as pl

from reviewsift.errors import UserError
from reviewsift.ingestion import limits
from reviewsift.ingestion.delimited import parse_delimited_rows
from reviewsift.ingestion.json_records import expand_json_cells, parse_json_records
from reviewsift.ingestion.markup_tables import MARKUP_START, parse_markup_tables
from reviewsift.ingestion.raw_table import RawTable, build_raw_table, build_table_from_columns, build_table_from_records
from reviewsift.ingestion.workbooks import combine_sheets, read_workbook, select_sheets

FORMATS = "CSV, TSV, xlsx, JSON or Parquet"
DATA_FILE_NAME = re.compile(r"(?i).*\.(csv|tsv|txt|jsonl?|ndjson|xls[xmb]?|ods|parquet|gz|zip)")
_ZIP_SIGNATURE = b"PK\x03\x04"
_CODE_FENCE = re.compile(r"\s*```\w*\r?\n(.*)```\s*", re.DOTALL)  # as copied from a chat or a wiki
_JSON_START = re.compile(r"""(?:(?:#|//).*\n)*(?=\s*(?:\[\s*){0,2}\{\s*["']|\s*(?:\[\s*){1,2}["'\]])""")
_PARSE_ERRORS = (
    EOFError,
    gzip.BadGzipFile,
    zlib.error,
    zipfile.BadZipFile,
    NotImplementedError,  # an unsupported ZIP compression method
    ElementTree.ParseError,
    fastexcel.FastExcelError,
    pl.exceptions.PolarsError,
)


def parse_file(name: str, raw: bytes, sheet: str | None) -> RawTable:
    try:
        return expand_json_cells(_parse_bytes(name, raw, sheet))
    except _PARSE_ERRORS as error:
        raise UserError(f"{name} is damaged, or is not {FORMATS}. Export it again in one of those.") from error


def convert_frame(name: str, frame: pl.DataFrame) -> RawTable:
    structs = [header for header, dtype in frame.schema.items() if dtype == pl.Struct]
    return build_table_from_columns(name, frame.unnest(structs, separator=".").to_dict())


def _parse_bytes(name: str, raw: bytes, sheet: str | None, *, is_archived: bool = False) -> RawTable:
    if raw.startswith(b"\x1f\x8b"):
        limits.check_gzip(name, raw)
        raw = gzip.decompress(raw)
    if raw.startswith(_ZIP_SIGNATURE):
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            limits.check_zip(name, archive, len(raw))
            if not any(member.startswith(("xl/", "META-INF/")) for member in archive.namelist()):
                if is_archived:
                    raise UserError(f"{name} is an archive inside an archive. Extract it first.")
                return _read_archive(name, archive, sheet)
            limits.check_workbook(name, archive, len(raw))
    if raw.startswith((_ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")):
        return read_workbook(name, raw, sheet)
    if raw.startswith(b"PAR1"):
        limits.check_parquet(name, raw)
        return convert_frame(name, pl.read_parquet(raw))
    limits.check_lines(name, raw)
    decoded = charset_normalizer.from_bytes(
        raw,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        threshold=1.0,  # disables the rejection of noisy text
    ).best()
    if decoded is None or str(decoded).count("\0") > len(raw) / 100:
        raise UserError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as {FORMATS}.")
    return _parse_text(name, str(decoded).lstrip("\ufeff"), sheet)


def _parse_text(name: str, text: str, sheet: str | None) -> RawTable:
    text = fenced[1] if (fenced := _CODE_FENCE.fullmatch(text)) else text
    if start := _JSON_START.match(text):
        # Leading comments become empty lines, so that errors have the right line number.
        return build_table_from_records(
            name, parse_json_records(name, "\n" * start[0].count("\n") + text[start.end() :])
        )
    if MARKUP_START.match(text):
        all_rows = parse_markup_tables(name, text)
        tables = {f"Table {number}": build_raw_table(name, rows) for number, rows in enumerate(all_rows, 1)}
        return combine_sheets(name, {key: tables[key] for key in select_sheets(name, [*tables], sheet)}, [*tables])
    is_plain_text = name.lower().removesuffix(".gz").endswith(".txt")
    return build_raw_table(name, parse_delimited_rows(text, is_plain_text=is_plain_text))


def _read_archive(name: str, archive: zipfile.ZipFile, sheet: str | None) -> RawTable:
    """Read the data files of a ZIP archive like the sheets of a workbook."""
    members = [
        member
        for member in archive.namelist()
        if DATA_FILE_NAME.fullmatch(member) and not re.search(r"(?i)(^|/)(\.|__MACOSX|readme|licen[cs]e)", member)
    ]
    if not members:
        raise UserError(f"{name} is a ZIP archive without a review file. It needs one in {FORMATS}.")
    if any(archive.getinfo(member).flag_bits & 1 for member in members):
        raise UserError(f"{name} is encrypted. Extract it first.")
    if len(members) == 1:
        return replace(_parse_bytes(members[0], archive.read(members[0]), sheet, is_archived=True), name=name)
    tables, total_bytes = {}, 0
    for member in select_sheets(name, members, sheet):
        tables[member] = _parse_bytes(member, archive.read(member), None, is_archived=True)
        limits.check_size(name, total_bytes := total_bytes + int(tables[member].cells.estimated_size()))
    return combine_sheets(name, tables, members)
