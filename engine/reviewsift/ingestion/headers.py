"""Finds the header among the first rows of a file."""

import re
from collections import Counter
from itertools import accumulate, zip_longest

from reviewsift.ingestion.column_names import count_known_headers, is_known_header, match_headers, normalize_header

_LABEL = re.compile(r"(?!.*\d{3})[^\W\d][^.!,]{0,59}")
_SEARCH_ROW_COUNT = 20
_OPINION = re.compile(r"^(?!what|how|why|please|tell).*\b(?:love|great|good|bad|excellent|perfect|works)\b[^?]*$", re.I)
_ANSWER_TYPES = {"Response", "Open-Ended Response"}  # SurveyMonkey's second header row


def split_header(rows: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    """Return the header, with blank cells if there is none, and the rows below it."""
    index = _find_header_index(rows[:_SEARCH_ROW_COUNT])
    if index is None:
        return [""] * Counter(map(len, rows)).most_common(1)[0][0], rows
    for upper in (index, index - 1):
        if 0 <= upper < len(rows) - 1 and (header := _merge_header_rows(rows[upper], rows[upper + 1], upper < index)):
            body = rows[upper + 2 :]
            has_import_ids = bool(body) and body[0][0].startswith('{"ImportId"')  # Qualtrics' third header row
            return header, body[has_import_ids:]
    return rows[index], rows[index + 1 :]


def deduplicate_headers(header: list[str]) -> list[str]:
    titles: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        title = " ".join(cell.split()) or f"Column {number}"
        if re.fullmatch(r"\*|\^.*\$", title):  # polars would read it as a pattern
            title = f"({title})"
        while title in titles:
            title = f"{title} ({number})"
        titles[title] = None
    return list(titles)


def _merge_header_rows(upper: list[str], lower: list[str], is_lower_header: bool) -> list[str] | None:
    """Return the header that two rows form together, or None if one of them is not part of it."""
    pairs = list(zip_longest(map(str.strip, upper), map(str.strip, lower), fillvalue=""))
    groups = list(accumulate((top for top, _ in pairs), lambda previous, top: top or previous, initial=""))[1:]
    if _ANSWER_TYPES & {bottom for _, bottom in pairs} and not (is_lower_header and count_known_headers(upper) == 0):
        return [
            top if bottom in _ANSWER_TYPES or not bottom else f"{group} {bottom}"
            for group, (top, bottom) in zip(groups, pairs, strict=True)
        ]
    # Qualtrics repeats its metadata headers with spaces, and has the question below each question's id.
    repeated = [(top, bottom) for top, bottom in pairs if normalize_header(top) == normalize_header(bottom)]
    if sum(top != bottom for top, bottom in repeated) > 1 and len(repeated) < len(pairs):
        return [bottom or top for top, bottom in pairs]
    if is_lower_header and count_known_headers(upper) > 1:  # groups above names: "Product" above "Name"
        return [
            f"{group} {bottom}" if is_known_header(f"{group} {bottom}") else bottom or top
            for group, (top, bottom) in zip(groups, pairs, strict=True)
        ]
    return None


def _find_header_index(rows: list[list[str]]) -> int | None:
    # pandas writes its index under an empty header, and numbers the columns that have no name.
    has_index = len(rows) > 1 and len(rows[0]) > 1 and rows[0][0] == "" and rows[1][0].isdecimal()
    if has_index and all(_LABEL.fullmatch(cell) or cell == str(index) for index, cell in enumerate(rows[0][1:])):
        return 0
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    width = max(map(len, filled))
    candidates = [index for index, cells in enumerate(filled) if 2 * len(cells) > width] or [0]
    best, first = max(candidates, key=lambda index: count_known_headers(filled[index])), candidates[0]
    # One known name is not enough to discard a complete row above it.
    if count_known_headers(filled[best]) > (best != first and len(filled[first]) >= len(filled[best])):
        return best
    labels = [cell for cell in filled[first] if cell.endswith("?") or " " not in cell or _LABEL.fullmatch(cell)]
    if labels == filled[first] and match_headers("pros", labels) and match_headers("cons", labels):
        return first
    # Without a known name, a header is labels or questions, above at least one column of other values.
    is_labels = all(_LABEL.fullmatch(cell) or (width > 1 and cell.endswith("?")) for cell in filled[first])
    has_other_values = any(not all(map(_LABEL.fullmatch, row)) for row in filled[first + 1 :])
    is_repeated = any(
        top.strip() and top == cell
        for row in rows[first + 1 :]
        if row != rows[first]
        for top, cell in zip(rows[first], row, strict=False)
    )
    if not is_labels or is_repeated or any(map(_OPINION.search, filled[first])):
        return None
    return first if width > 1 or (has_other_values and " " not in "".join(filled[first])) else None
