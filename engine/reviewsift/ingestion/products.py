"""Derives each review's product and category from cells, ids, sheet names and file names."""

import re
from calendar import month_abbr, month_name

import polars as pl

from reviewsift.ingestion.values import normalize_empty_cells, unify_spelling

_EXTENSIONS = re.compile(r"(?i)(\.(csv|tsv|txt|jsonl?|ndjson|xls[xmb]?|ods|parquet|html?|xml|gz|zip))+$")
_GENERIC_WORDS = """reviews? ratings? comments? feedback responses? results? exports? exported data(set)? downloads?
    reports? all raw clean(ed)? final copy of new old latest customer products? pasted sample train test dev positive
    negative amazon walmart ebay etsy trustpilot yotpo bazaarvoice okendo stamped judge.?me shopify google play
    app.?store android ios us usa uk eu en q[1-4] h[12] (19|20)\\d\\d([-_.]?\\d\\d?){0,2} \\d{5,} \\d.?stars? \\(\\d+\\)
    (sheet|tab(le|elle)?|feuil|hoja|page|part|batch|chunk|shard|file|week|book)[-_\\s]?\\d*"""
_MONTHS = [*month_name[1:], *month_abbr[1:], "sept"]
_GENERIC = re.compile(rf"(?i)(?<![^\W_])(?:{'|'.join([*_GENERIC_WORDS.split(), *_MONTHS])})(?![^\W_])")
_CATEGORY_SEPARATOR = r",([^\s\d])"


def derive_product_name(source_name: str) -> str | None:
    """Return the product in a file or sheet name, or None if it has only dates and generic words."""
    stem = _EXTENSIONS.sub("", source_name.rpartition("/")[2])
    if not re.search(r"[^\W\d_]\w", _GENERIC.sub(" ", stem).replace("_", " ")):
        return None
    # Generic words are removed only from the end: "Google Pixel" and "New Balance" keep theirs.
    words = re.sub(r"(?i)^reviews?[-_ ]+", "", stem)
    for match in reversed(list(_GENERIC.finditer(words))):
        if not words[match.end() :].strip("-_. "):
            words = words[: match.start()]
    return " ".join(words.replace("_", " ").split()).strip("-. ")


def parse_ids(cells: pl.Series) -> pl.Series:
    """Return null for an id that a spreadsheet rounded to scientific notation, as it is no longer unique."""
    ids = normalize_empty_cells(cells)
    return ids.set(ids.str.contains(r"^\d([.,]\d+)?[eE]\+\d+$").fill_null(False), None)


def resolve_products(names: pl.Series, ids: pl.Series) -> pl.DataFrame:
    """Return `product` and `product_id`, with one name per id. A name that several ids share is followed by the id."""
    products = pl.DataFrame({"name": unify_spelling(names), "id": parse_ids(ids)})
    name, product_id = pl.col("name"), pl.col("id")
    if products["id"].n_unique() == products.height > 2 * products["name"].n_unique():
        return products.select(product=name, product_id=pl.lit(None, pl.String))  # the ids number the rows
    usual_name = name.drop_nulls().mode().min().over("id")
    products = products.with_columns(name=pl.when(product_id.is_null()).then(name).otherwise(usual_name))
    is_shared = product_id.is_not_null() & (product_id.drop_nulls().n_unique().over("name") > 1)
    qualified_name = pl.when(is_shared).then(pl.format("{} ({})", name, product_id))
    return products.select(product=pl.coalesce(qualified_name, name, product_id), product_id=product_id)


def parse_categories(cells: pl.Series) -> pl.Series:
    """Reduce a comma-separated path to its last level, and a comma-separated list to its first item."""
    levels = {cell: re.sub(_CATEGORY_SEPARATOR, "\n\\1", cell).split("\n") for cell in cells.unique() if cell.strip()}
    # In a path, each level has one parent and there is always a department above the category.
    edges = {edge for path in levels.values() for edge in zip(path, ["", *path], strict=False)}
    is_path = len(levels) > 1 and len(dict(edges)) == len(edges) and all(len(path) > 1 for path in levels.values())
    return cells.replace({cell: path[-1 if is_path else 0] for cell, path in levels.items()})
