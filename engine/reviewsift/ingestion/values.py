"""Normalizes cells: empty values, booleans and names."""

import re

import ftfy
import polars as pl

from reviewsift.text.cleaning import decode_entities

_NULL_VALUES = ["", "null", "NULL", "Null", "nan", "NaN", "N/A", "n/a", "#N/A", "\\N"]
_TRUE = re.compile(r"y|yes|t|true|1(?:\.0)?|x|verified(?:[ _-]\w+)?|buyer|confirmed.buyer", re.I)
_FALSE = re.compile(r"n|no|f|false|0(?:\.0)?|(?:un|not.)verified(?:[ _-]\w+)?|nothing", re.I)
_SURROGATE = re.compile("[\ud800-\udfff]")


def convert_cell_to_text(value: object) -> str:
    if isinstance(value, float):
        value = None if value != value else int(value) if value.is_integer() else value
    if isinstance(value, list | pl.Series):
        return ",".join(map(convert_cell_to_text, value))
    return "" if value is None or isinstance(value, dict) else _SURROGATE.sub("\ufffd", str(value))


def normalize_empty_cells(cells: pl.Series) -> pl.Series:
    """Trim the cells, and replace blanks and spellings of null by null."""
    trimmed = cells.str.strip_chars()
    return trimmed.set(trimmed.is_in(_NULL_VALUES), None)


def parse_flag(cell: str) -> bool | None:
    if _TRUE.fullmatch(cell.strip()):
        return True
    return False if _FALSE.fullmatch(cell.strip()) else None


def parse_flags(cells: pl.Series) -> pl.Series:
    """Parse booleans. In a column that has only true values and blanks, a blank is false."""
    flags = cells.replace_strict({cell: parse_flag(cell) for cell in cells.unique()}, return_dtype=pl.Boolean)
    return flags.fill_null(False) if flags.any() and flags.all() else flags


def unify_spelling(cells: pl.Series) -> pl.Series:
    """Decode entities and mojibake, and give names that differ only in case or spacing their most frequent form."""
    encoded = cells.filter(cells.str.contains(r"[^\x00-\x7f]{2}|&#?\w+;")).unique()
    decoded = cells.replace({cell: ftfy.fix_encoding(decode_entities(cell)) for cell in encoded})
    names = normalize_empty_cells(decoded).str.replace_all(r"\s+", " ").to_frame("name")
    return names.select(pl.col("name").mode().min().over(pl.col("name").str.to_lowercase())).to_series()
