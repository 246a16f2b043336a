"""Normalizes aspect terms and opinions to one spelling."""

from string import ascii_lowercase

import polars as pl

_DETERMINERS = r"^(?:(?:the|a|an|this|these|that|those|my|our|its|their|your|all|some|very|little|overall) )+"
_INTENSIFIERS = (
    r"^(?:(?:is|are|was|it|very|really|so|too|super|quite|pretty|extremely|a bit|a little|somewhat|fairly|rather"
    r"|way|much|not|absolutely|just|incredibly|surprisingly|slightly|kind of|more|less) )+"
)


def normalize_phrase(words: pl.Expr) -> pl.Expr:
    return words.str.to_lowercase().str.replace_all(r"[^\w'$%&+/.-]+|[.-]\B|\B[.-]", " ").str.strip_chars()


def normalize_aspect(aspect: pl.Expr) -> pl.Expr:
    return normalize_phrase(aspect).str.replace_all(" +", " ").str.replace(_DETERMINERS, "").replace("", None)


def choose_spellings(counts: pl.DataFrame) -> pl.DataFrame:
    """Map each `raw_term` to a `term`, given its number of `mentions`.

    Terms that differ by spaces, doubled letters or swapped inner letters take their most frequent spelling.
    """
    term = pl.col("term")
    letters = singularize(term).str.replace_all(r"\W", "")
    undoubled = letters.str.replace_many([2 * letter for letter in ascii_lowercase], list(ascii_lowercase))
    unordered = letters.str.head(1) + letters.str.split("").list.sort().list.join("") + letters.str.tail(1)
    table = counts.with_columns(term="raw_term")
    for signature in (undoubled, unordered):
        table = table.sort(
            pl.col("mentions").sum().over(term), term.str.len_chars(), term, descending=[True, False, False]
        )
        # Short words that share their letters are often different words: "form" and "from".
        table = table.with_columns(
            term.first().over(pl.when(letters.str.len_chars() >= 5).then(signature).otherwise(term))
        )
    return table.select("raw_term", "term")


def strip_intensifiers(opinion: pl.Expr) -> pl.Expr:
    """Reduce "way too loud" or "not very loud" to "loud"."""
    return opinion.str.replace(_INTENSIFIERS, "")


def singularize(words: pl.Expr) -> pl.Expr:
    """Return a key shared by a word and its plural. It is never displayed, so it need not be a word."""
    return (
        words.str.replace_all(r"ies?\b", "y")
        .str.replace_all(r"(ss|x|ch|sh|ns)es\b", "${1}")
        .str.replace_all(r"(\w[^s\W])s\b", "${1}")
    )
