"""Full-text search: the reviews or texts that match a query, and the offsets of the hits."""

import polars as pl
import regex

from reviewsift.core.languages import ENGLISH
from reviewsift.core.types import TEXT_FIELDS
from reviewsift.text.query import parse_query
from reviewsift.text.word_forms import build_term_pattern

_MARKUP = r"&(?:amp;)*#?[0-9A-Za-z]{2,8};|</?[A-Za-z][A-Za-z0-9]*(?: [^<>]*=[^<>]*| )?/?>"  # cells are stored raw
_HITS = pl.Schema({"row": pl.Int64, "field": pl.String, "start": pl.Int64, "end": pl.Int64})


def search_reviews(reviews: pl.DataFrame, query: str) -> pl.DataFrame:
    """Return the reviews that match `query`. Its terms may be in different text fields, but a phrase in only one."""
    if not (clauses := parse_query(query)):
        return reviews
    cells = _list_cells(reviews).lazy().with_columns(pl.col("text").str.replace_all(_MARKUP, " ")).collect()
    rows = reviews["row"]
    for clause in clauses:
        is_match = pl.repeat(False, len(rows), eager=True)
        for term in clause:
            is_match |= rows.is_in(_find_rows(cells, term.text).implode()) != term.is_negated
        rows = rows.filter(is_match)
        cells = cells.filter(pl.col("row").is_in(rows.implode()))
    return reviews.filter(pl.col("row").is_in(rows.implode()))


def _find_rows(cells: pl.DataFrame, term: str) -> pl.Series:
    hits = [cells["row"].clear()]
    for language, own_cells in _partition_by_language(cells).items():
        pattern = "".join(build_term_pattern(term, own_cells["text"], language))
        hits.append(own_cells.lazy().filter(pl.col("text").str.contains(pattern)).select("row").collect()["row"])
    return pl.concat(hits)


def match_texts(texts: pl.Series, query: str, languages: pl.Series | None = None) -> pl.Series:
    """Return whether each of `texts` matches `query` on its own. A null counts as an empty text."""
    table = texts.to_frame("text").with_row_index("row")
    table = table if languages is None else table.with_columns(language=languages)
    table = table.with_columns(pl.lit("").alias(field) for field in TEXT_FIELDS if field != "text")
    return table["row"].is_in(search_reviews(table, query)["row"].implode())


def find_hit_spans(reviews: pl.DataFrame, query: str) -> pl.DataFrame:
    """Return `row`, `field`, `start` and `end` of each occurrence of a term of `query` that is not excluded."""
    terms = {term.text for clause in parse_query(query) for term in clause if not term.is_negated}
    spans = set()
    for language, cells in _partition_by_language(_list_cells(reviews)).items():
        masked = [regex.sub(_MARKUP, lambda match: " " * len(match[0]), text) for text in cells["text"]]
        for term in terms:
            left, body, right = build_term_pattern(term, pl.Series(masked, dtype=pl.String), language)
            pattern = regex.compile(f"(?V1)(?<={left}){body}(?={right})")
            for row, field, text in zip(cells["row"], cells["field"], masked, strict=True):
                spans |= {(row, field, *match.span()) for match in pattern.finditer(text)}
    return pl.DataFrame(sorted(spans), _HITS, orient="row")


def _partition_by_language(cells: pl.DataFrame) -> dict[str, pl.DataFrame]:
    if (cells["language"] == ENGLISH).all():  # partitioning copies the cells
        return {ENGLISH: cells}
    return {language: part for (language,), part in cells.partition_by("language", as_dict=True).items()}


def _list_cells(reviews: pl.DataFrame) -> pl.DataFrame:
    language = pl.col("language") if "language" in reviews.columns else pl.lit(ENGLISH)
    cells = pl.concat(
        reviews.select("row", language=language, field=pl.lit(field), text=field) for field in TEXT_FIELDS
    )
    return cells.filter(pl.col("text") != "")
