"""Assigns roles to columns, from their headers and contents."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

import polars as pl

from reviewsift.core.types import BOOLEAN_ROLES, ROLES, Role
from reviewsift.errors import ChoiceNeededError, UserError
from reviewsift.ingestion import contents
from reviewsift.ingestion.column_names import NOT_A_REVIEW, match_headers, normalize_header, split_words
from reviewsift.ingestion.dates import is_date
from reviewsift.ingestion.ratings import is_rating_column
from reviewsift.ingestion.raw_table import RawTable
from reviewsift.ingestion.values import normalize_empty_cells, parse_flag

BODY_ROLES: tuple[Role, ...] = ("text", "pros", "cons")  # a file needs at least one

_UNNAMED = re.compile(r"(column|unnamed)?\d+")
# For headers that are not in HEADER_NAMES: a pattern that must match their words, and one that must not.
_HINTS = {
    "rating": (
        r"rating|stars|(review|overall).*score|you rate|how likely.*recommend",
        r"av(era)?g|mean|count|total|num|repl",
    ),
    "date": (
        r"\bdate|\btime|created|submit|posted|publish",
        r"repl|respon|seen|added|updat|modif|order|purchas|stay|birth|join|releas|scrap|crawl|export|first|launch|play",
    ),
}
_IS_VALID: dict[Role, Callable[[list[str]], bool]] = {
    **dict.fromkeys(("title", *BODY_ROLES), contents.has_words),
    "product": bool,
    "product_id": bool,
    "category": bool,
    "rating": is_rating_column,
    "date": lambda values: contents.compute_share(is_date, values[:: len(values) // 30 + 1]) >= 0.7,
    **dict.fromkeys(
        BOOLEAN_ROLES, lambda values: contents.compute_share(lambda value: parse_flag(value) is not None, values) >= 0.7
    ),
}


def choose_columns(table: RawTable, chosen: Mapping[Role, str]) -> dict[Role, str]:
    """Return the header of each role: from `chosen`, where "" means no column, and otherwise guessed."""
    named = {role: header for role, name in chosen.items() if name and (header := find_header(name, table))}
    fixed_roles = {role for role, name in chosen.items() if role in named or not name}
    columns = guess_columns(table.cells, named, fixed_roles)
    if get_body_headers(columns):
        return columns
    if "text" not in fixed_roles and len(candidates := list_unread_prose(table.cells, columns.values())) > 1:
        cause = f"{table.name} has several columns that could be the review text: {', '.join(candidates)}."
    else:
        cause = f"{table.name} has no column of review text. Its columns are: {', '.join(table.cells.columns)}."
    raise ChoiceNeededError(cause, "Name the right one with --text-column, --pros-column or --cons-column.")


def guess_columns(
    cells: pl.DataFrame, named: Mapping[Role, str] | None = None, fixed_roles: Collection[Role] = ()
) -> dict[Role, str]:
    """Complete `named` with a guess for each role that is not in `fixed_roles`."""
    samples, columns = contents.sample_columns(cells), dict(named or {})
    # Pros and cons come first, so that neither is taken for the whole review.
    for role in sorted(ROLES, key=lambda role: role not in ("pros", "cons")):
        if role in fixed_roles:
            continue
        unused = {header: values for header, values in samples.items() if header not in columns.values()}
        matches = [
            header for header in match_headers(role, unused) if _IS_VALID[role](unused[header]) or cells.width == 1
        ]
        if role == "product":
            matches = [header for header in matches if not contents.describes_reviewers(header, cells)]
            # A complete column is preferred to one with gaps, even an id to a name.
            matches.sort(key=lambda header: normalize_empty_cells(cells[header]).null_count() > 0.2 * cells.height)
            if listing := _find_listing_title(cells, columns, next(iter(matches), None), fixed_roles):
                del columns["title"]
                matches.insert(bool(match_headers("product_name", matches[:1])), listing)
        if role == "product_id" and not match_headers("product_name", [_get_product_kind(columns)]):
            continue
        if header := next(iter(matches), None) or _guess_by_contents(role, unused, columns):
            columns[role] = header
    return {role: columns[role] for role in ROLES if role in columns}


def get_body_headers(columns: Mapping[Role, str]) -> list[str]:
    return [columns[role] for role in BODY_ROLES if columns.get(role)]


def find_body_headers(cells: pl.DataFrame) -> list[str]:
    return get_body_headers(guess_columns(cells, fixed_roles=set(ROLES) - set(BODY_ROLES)))


def list_unread_prose(cells: pl.DataFrame, used_headers: Collection[str]) -> list[str]:
    """Return the headers of the columns of prose that are not in `used_headers`."""
    samples = contents.sample_columns(cells.drop(set(used_headers)))
    return [
        header
        for header, values in samples.items()
        if contents.is_prose(values)
        or (any(match_headers(role, [header]) for role in BODY_ROLES) and contents.has_words(values))
    ]


def find_id_column(cells: pl.DataFrame) -> str | None:
    for header in match_headers("id", cells.columns):
        ids = normalize_empty_cells(cells[header]).drop_nulls()
        # A bare "id" that repeats is the product's.
        if len(ids) and (normalize_header(header) != "id" or ids.n_unique() > 0.5 * len(ids)):
            return header
    return None


def find_header(name: str, table: RawTable) -> str | None:
    """Return the header that equals `name`, or else the only one that does after normalization."""
    if name in table.cells.columns:
        return name
    matches = [header for header in table.cells.columns if normalize_header(header) == normalize_header(name)]
    return matches[0] if len(matches) == 1 else None


def check_headers(names: Iterable[str], tables: Sequence[RawTable]) -> None:
    """Raise UserError unless each of `names` is a header of at least one of `tables`."""
    for name in names:
        if name and not any(find_header(name, table) for table in tables):
            headers = ", ".join(tables[0].cells.columns)
            raise UserError(f'{tables[0].name} has no column "{name}". Its columns are: {headers}.')


def _get_product_kind(columns: Mapping[Role, str]) -> str:
    header = columns.get("product", "")
    return "product_name" if normalize_header(header) in ("title", "name", "item") else header


def _find_listing_title(
    cells: pl.DataFrame, columns: Mapping[Role, str], product_header: str | None, fixed_roles: Collection[Role]
) -> str | None:
    """Return the guessed title column if it holds the product's name."""
    header, body_headers = columns.get("title", ""), get_body_headers(columns)
    if "title" in fixed_roles or normalize_header(header) != "title" or not body_headers:
        return None
    return header if contents.is_listing_title(cells, header, body_headers[0], product_header) else None


def _guess_by_contents(role: Role, samples: dict[str, list[str]], columns: Mapping[Role, str]) -> str | None:
    if role == "text":
        return _guess_text_column(samples, has_body=bool(get_body_headers(columns)))
    if role not in _HINTS:
        return None
    hint, exclusion = _HINTS[role]
    candidates = []
    for header, values in samples.items():
        words = " ".join(split_words(header))
        if _UNNAMED.fullmatch(normalize_header(header)):
            # Without a header, only numbers up to 10 are evidence of a rating.
            is_hinted = not contents.is_row_index(values) and (role != "rating" or is_rating_column(values, 10))
        else:
            is_hinted = bool(re.search(hint, words)) and not re.search(exclusion, words)
        if is_hinted and _IS_VALID[role](values):
            candidates.append(header)
    candidates = [header for header in candidates if re.search("(?i)overall|review", header)] or candidates
    return candidates[0] if len(candidates) == 1 else None


def _guess_text_column(samples: dict[str, list[str]], *, has_body: bool) -> str | None:
    """Return the longest column of prose, or None if another is as plausible."""
    lengths = {
        header: sum(map(len, set(values)))
        for header, values in samples.items()
        # A question can mention "product" and still hold the buyer's answer.
        if contents.is_prose(values) and ("?" in header or not NOT_A_REVIEW.search(normalize_header(header)))
        if not any(match_headers(role, [header]) for role in ("pros", "cons"))
    }
    hinted = [header for header in lengths if re.search("(?i)review|comment|feedback|text", header)]
    hinted = [header for header in hinted if not match_headers("title", [header])]
    ranked = sorted(hinted or ([] if has_body else lengths), key=lambda header: -lengths[header])
    if len(ranked) > 1 and lengths[ranked[1]] > 0.7 * lengths[ranked[0]]:
        return None
    return next(iter(ranked), None)
