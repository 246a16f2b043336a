"""Parses CSV and TSV. A stray quote or separator affects only its own row."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from reviewsift.ingestion.column_names import HEADER_NAMES, count_known_headers, normalize_header
from reviewsift.ingestion.contents import is_sentence

SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\uffff"  # the csv module's delimiter for a file with one column
_IDENTIFIER = re.compile(r"[^\s\d\"]*\d[^\s\"]*")
_SAMPLE_ROWS = 200
_EXCEL_HINT = re.compile(r"\Asep=.\r?\n", re.IGNORECASE)

csv.field_size_limit(2**31 - 1)


def parse_delimited_rows(text: str, *, is_plain_text: bool) -> list[list[str]]:
    """Split `text` into rows. With `is_plain_text`, each line is one cell unless there are tabs or known headers."""
    lines = list(io.StringIO(_EXCEL_HINT.sub("", text), newline=""))
    known_count, separator, width = _detect_layout(lines)
    if is_plain_text and not known_count and separator != "\t":
        return [["text"], *(_split_line(line, "\n") for line in lines)]
    rows = []
    line_index, previous_id = 0, ""
    while line_index < len(lines):
        cells, line_count = _parse_record(lines, line_index, separator, width, previous_id)
        previous_id = cells[0] if cells and _IDENTIFIER.fullmatch(cells[0]) else previous_id
        rows.append(cells)
        line_index += line_count
    return rows


def _detect_layout(lines: list[str]) -> tuple[int, str, int]:
    """Return the number of known headers, the separator and the column count."""
    candidates = []
    for separator in SEPARATORS:
        rows = [row for row in islice(csv.reader(lines, delimiter=separator), _SAMPLE_ROWS) if any(row)]
        if not rows:
            continue
        header = max(rows[:20], key=count_known_headers)
        width, count = Counter(map(len, rows)).most_common(1)[0]
        known_count = count_known_headers(header)
        if known_count == 1 and _is_sentence_row(header, rows):
            known_count, header = 0, []
        if len(header) == 1 and normalize_header(header[0]) in HEADER_NAMES["text"]:
            candidates.append((1, 1.0, "\n", 1))
        elif known_count and len(header) > 1 and (known_count > 1 or len(header) == width):
            candidates.append((known_count, count / len(rows), separator, len(header)))
        elif width > 1 and count >= 0.8 * len(rows) and not all(map(_is_prose, rows[:3])):
            candidates.append((0, count / len(rows), separator, width))
    known_count, _, separator, width = max(candidates, key=lambda candidate: candidate[:2], default=(0, 0.0, "\n", 1))
    return known_count, separator, width


def _is_sentence_row(row: list[str], rows: list[list[str]]) -> bool:
    """Return whether `row` has a known header only by chance, as in "Overall, a good kettle"."""
    rows_above = rows[: rows.index(row)]
    if len(rows_above) > 2 or any(map(is_sentence, map(",".join, rows_above))):
        return len(row) == 1 or _is_prose(row)
    return _is_prose(row) and not any(normalize_header(cell) in HEADER_NAMES["text"] for cell in row)


def _is_prose(cells: list[str]) -> bool:
    """Return whether a space follows every separator, as it does in a sentence."""
    return len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:])


def _parse_record(
    lines: list[str], line_index: int, separator: str, width: int, previous_id: str
) -> tuple[list[str], int]:
    """Return the cells of the record that starts at `line_index`, and its line count."""
    unquoted_cells = _split_line(lines[line_index], separator)
    if '"' not in lines[line_index]:
        return unquoted_cells, 1
    remaining_lines = (lines[i] for i in range(line_index, len(lines)))
    reader = csv.reader(remaining_lines, delimiter=separator.replace("\n", _NO_SEPARATOR), strict=True)
    try:
        cells = next(reader)
    except csv.Error:
        return _repair_row(lines[line_index], separator, width), 1
    if len(cells) != width and reader.line_num == 1:
        return _repair_row(lines[line_index], separator, width), 1
    continuation_rows = [_split_line(line, separator) for line in lines[line_index + 1 : line_index + reader.line_num]]
    if len(cells) != width:
        has_merged_rows = any(len(row) >= width for row in continuation_rows)
    else:
        has_merged_rows = (
            bool(continuation_rows)
            and width > 1
            and (
                _are_two_rows(unquoted_cells, continuation_rows[-1], separator, width)
                or (not _IDENTIFIER.fullmatch(cells[0]) and _is_next_row(continuation_rows[-1], previous_id, width))
            )
        )
    return (unquoted_cells, 1) if has_merged_rows else (cells, reader.line_num)


def _are_two_rows(first: list[str], last: list[str], separator: str, width: int) -> bool:
    """Return whether a multi-line record is really separate rows, joined by stray quotes such as inch marks."""
    if min(len(first), len(last)) < width:
        return False
    if not len(first) == len(last) == width:  # with a stray separator as well, only the first cells line up
        return bool(
            _IDENTIFIER.fullmatch(first[0])
            and _IDENTIFIER.fullmatch(last[0])
            and _mask_digits(first[0]) == _mask_digits(last[0])
        )
    # Commas in prose can match the width by chance, but then no column has an identifier on both lines.
    return (separator == "\t" and not any(map(_IDENTIFIER.fullmatch, first))) or any(
        _IDENTIFIER.fullmatch(a) and _IDENTIFIER.fullmatch(b) for a, b in zip(first, last, strict=True)
    )


def _is_next_row(cells: list[str], previous_id: str, width: int) -> bool:
    """Return whether `cells` are a complete row that starts with an identifier of the pattern of `previous_id`."""
    return bool(previous_id) and len(cells) >= width and _mask_digits(cells[0]) == _mask_digits(previous_id)


def _mask_digits(identifier: str) -> str:
    return re.sub(r"\d+", "0", identifier)


def _repair_row(line: str, separator: str, width: int) -> list[str]:
    """Return the first parse of a wrongly quoted `line` that has `width` cells."""
    return next((cells for cells in _iterate_candidate_rows(line, separator) if len(cells) == width), None) or next(
        csv.reader([line.rstrip("\r\n")], delimiter=separator.replace("\n", _NO_SEPARATOR))
    )


def _iterate_candidate_rows(line: str, separator: str) -> Iterator[list[str]]:
    if '\\"' in line:  # as MySQL and PHP escape a quote
        yield next(csv.reader([line.rstrip("\r\n")], delimiter=separator.replace("\n", _NO_SEPARATOR), escapechar="\\"))
    # A quoted cell may follow a space, and may hold quotes that were not doubled.
    escaped_separator = re.escape(separator)
    cell = re.compile(rf' *"(.*?)" *{escaped_separator}|([^{escaped_separator}]*){escaped_separator}')
    yield [quoted.replace('""', '"') or bare for quoted, bare in cell.findall(line.rstrip("\r\n") + separator)]
    yield _split_line(line, separator)


def _split_line(line: str, separator: str) -> list[str]:
    line = line.rstrip("\r\n")
    return line.split(separator) if line else []
