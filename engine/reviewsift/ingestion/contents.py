"""Classifies a column by its cells."""

import re
from collections.abc import Callable

import polars as pl

from reviewsift.ingestion.column_names import match_headers, normalize_header
from reviewsift.ingestion.values import normalize_empty_cells

# Names that platforms give to many reviewers.
PLACEHOLDER_AUTHOR = r"(?i)anonym|customer|guest|shopper|buyer|\buser$|reviewer$|unknown"
# A JSON or Python record, or one line of it. Such a cell can hold reviewers' names.
STRUCTURED_DATA = r"""^[^{]{0,20}\{\s*\\?["']\w+\\?["']\s*:.*,\s*\\?["']\w+\\?["']\s*:|^\s*"\w+"\s*:\s*(".*"|\d+),?$"""

_SAMPLE_SIZE = 300
_WORD = re.compile(r"[^\W\d_]{2}")
_NOT_WORDS = re.compile(r"""(?i)http|\[?\s*\{\s*["']|(?:true|false|yes|no)$|\S+@\S+$""")
_COMMON_WORD = re.compile(r"\b(?:i|it|is|was|this|my|not|but|very|too|so|the|great|good|bad|love|works)\b", re.I)
_PERSONAL_NAME = r"(?i:^(?:anonym|guest$)|\b(?:customer|shopper|buyer|user)$)|^@|\S@\S+\.|^\p{Lu}\p{Ll}+ \p{Lu}\.$"
_JOB_TITLE = r"(?i)\b(ceo|owner|founder|president|director|manager|engineer|analyst|consultant|specialist)\s*$"


def sample_columns(cells: pl.DataFrame) -> dict[str, list[str]]:
    """Return an evenly spaced sample of the non-empty cells of each column that has any."""
    samples = {}
    for column in cells:
        values = normalize_empty_cells(column).drop_nulls()
        if len(values):
            samples[column.name] = values.gather_every(len(values) // _SAMPLE_SIZE + 1).str.head(500).to_list()
    return samples


def compute_share(predicate: Callable[[str], object], values: list[str]) -> float:
    return sum(bool(predicate(value)) for value in values) / len(values)


def has_words(values: list[str]) -> bool:
    return compute_share(lambda value: _WORD.search(value) and not _NOT_WORDS.match(value), values) >= 0.5


def is_sentence(cell: str) -> bool:
    return " " in cell.strip() and bool(_COMMON_WORD.search(cell)) and not _NOT_WORDS.match(cell)


def is_prose(values: list[str]) -> bool:
    return compute_share(is_sentence, values) >= 0.4


def is_row_index(values: list[str]) -> bool:
    """Return whether `values` are increasing integers, as in a pandas index or a numbered list."""
    numbers = [int(match[1]) for value in values if (match := re.fullmatch(r"(\d{1,9})[.)]?", value))]
    return len(numbers) == len(values) and numbers[0] <= 1 and numbers == sorted(set(numbers))


def describes_reviewers(header: str, cells: pl.DataFrame) -> bool:
    """Return whether a column with an ambiguous `header`, such as "Name", is about reviewers and not products."""
    name, values = normalize_header(header), normalize_empty_cells(cells[header]).drop_nulls()
    if name not in ("name", "handle", "company", "companyname") or values.is_empty():
        return False
    distinct = values.unique()
    is_personal = distinct.str.contains(_PERSONAL_NAME)
    if values.is_in(distinct.filter(is_personal).implode()).sum() > 0.02 * len(values):
        return True
    if name == "handle" and 2 * distinct.str.contains(r"^[a-z0-9]+(-[a-z0-9]+)+$").sum() > len(distinct):
        return False  # Shopify's product slugs
    if name != "name":
        return len(distinct) > max(1, len(values) / 2)
    authors = match_headers("author", cells.columns)
    if named_authors := [author for author in authors if not normalize_header(author).endswith(("email", "id"))]:
        # A display name beside a user name has one value per reviewer.
        return len(distinct) > 2 and cells.n_unique([header, named_authors[0]]) < 1.2 * len(distinct)
    return bool(authors) or 5 * len(distinct) > len(values)


def is_listing_title(cells: pl.DataFrame, header: str, text_header: str, product_header: str | None) -> bool:
    """Return whether the column `header` repeats a product's name on its reviews, instead of titling each review."""
    title = pl.col("title")
    pairs = (
        cells.select(title=header, text=text_header, product=product_header or pl.lit(""))
        .filter(title.str.contains(r"\S") & ~title.str.contains(r"(?i)^(\w+ stars?|null|n/a)$"))
        .unique()
    )
    if pairs["title"].str.contains(_JOB_TITLE).sum() > 0.2 * pairs.height:
        return False  # Capterra and G2 give the reviewer's job under "Title"
    if product_header:
        products = pairs.group_by("product").agg(title.n_unique(), pl.len()).filter(pl.col("len") > 2)
        return (products["title"] == 1).sum() > 0.8 * products.height
    # Some platforms fill titles from a fixed list of ratings.
    is_rating_word = pairs["title"].str.contains(r"(?i)^(very )?(good|great|excellent|exceptional|poor|bad)\W*$")
    return 0 < 3 * pairs["title"].n_unique() <= pairs.height and is_rating_word.sum() < 0.05 * pairs.height
