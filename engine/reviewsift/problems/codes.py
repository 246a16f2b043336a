"""Finds the error codes that buyers repeat. A code identifies a fault better than any embedding does."""

import polars as pl

from reviewsift.core.labels import SAFETY
from reviewsift.core.shards import ShardedTable
from reviewsift.problems.complaints import IS_COMPLAINT, MIN_REVIEWS
from reviewsift.problems.words import load_word_lists

_MIXED_CODE = r"[A-Za-z]{1,2}-?\d{1,3}|\d{1,2}[A-Za-z]{1,2}"
_CODE = rf"{_MIXED_CODE}|[A-Z]{{2,3}}"
_DECLARATIONS = [
    rf"\b({_MIXED_CODE})\W{{1,4}}(?i:code)",  # letters alone would match "QR code"
    rf"\b({_CODE})\W{{1,4}}(?i:error|fault)",
    rf"(?i:\b(?:error|fault)(?: code| message)?)[\s:#\"'“‘(-]{{1,4}}({_CODE}|\d{{2,4}})\b",
]
_CONTEXT = r"(?i)\b(?:error|fault|code|message)"
# Of the reviews that use a code, the share that must call it one. "USB error" does not make USB a code.
MIN_CONTEXT_SHARE = 0.5
# A seven-segment display shows S as 5, and O as 0.
_CONFUSABLE = {"5": "S", "0": "O"}
_SPELLINGS = {character: f"[{digit}{letter}]" for digit, letter in _CONFUSABLE.items() for character in (digit, letter)}


def build_code_pattern(code: str) -> str:
    """Match `code` as a word. One that could be a word or a number in lower case needs "error" or "code" beside it."""
    if code.isdigit():
        return rf"(?i)\b(?:error|fault|code)\W{{1,4}}{code}\b"
    spelling = "-?".join(_SPELLINGS.get(character, character) for character in code)
    if not code.isalpha():
        return rf"(?i)\b{spelling}\b"
    return rf"\b{spelling}\b|(?i:\b{spelling}\W{{1,4}}(?:error|fault|code)|(?:error|fault|code)\W{{1,4}}{spelling}\b)"


def normalize_code(code: str) -> str:
    return code.translate(str.maketrans(_CONFUSABLE))


def format_code_name(code: str) -> str:
    return f"Error code {code}" if code.isdigit() else f"{code} error code"


def find_codes(mentions: ShardedTable) -> pl.DataFrame:
    """Return the `category` and `code` of each error code that MIN_REVIEWS reviews name, in its usual spelling."""

    def count_declarations(shard: pl.DataFrame) -> pl.DataFrame:
        sentences = shard.filter(IS_COMPLAINT, pl.col("quote").str.contains(_CONTEXT))
        codes = pl.concat_list(pl.col("quote").str.extract(pattern) for pattern in _DECLARATIONS)
        table = sentences.select("category", "row", code=codes).explode("code").drop_nulls()
        table = table.with_columns(pl.col("code").str.to_uppercase().str.replace("-", "")).unique()
        return table.group_by("category", "code").len()

    key = pl.col("code").str.replace_many(_CONFUSABLE)
    codes = (
        mentions.sum_counts(count_declarations, ["category", "code"])
        .filter(~pl.col("code").str.to_lowercase().is_in(load_word_lists().function_words))
        .filter(pl.col("len").sum().over("category", key) >= MIN_REVIEWS)
        .sort("category", "len", "code", descending=[False, True, True])
        .filter(pl.struct("category", key).is_first_distinct())
        .select("category", "code")
    )
    if codes.is_empty():
        return codes
    patterns = codes.with_columns(pattern=pl.Series([*map(build_code_pattern, codes["code"])]))

    def count_uses(shard: pl.DataFrame) -> pl.DataFrame:
        reviews = shard.group_by("category", "row").agg(pl.col("quote").unique(maintain_order=True).str.join(" "))
        uses = reviews.join(patterns, on="category").filter(pl.col("quote").str.contains(pl.col("pattern")))
        return uses.group_by("category", "code").agg(pl.len(), in_context=pl.col("quote").str.contains(_CONTEXT).sum())

    uses = mentions.sum_counts(count_uses, ["category", "code"])
    uses = uses.filter(pl.col("in_context") >= MIN_CONTEXT_SHARE * pl.col("len"))
    return codes.join(uses, on=["category", "code"], how="semi", maintain_order="left")


def match_code(code: str) -> pl.Expr:
    """Return whether a mention is a complaint about `code`. It needs all the mentions of each review."""
    pattern, sentence = build_code_pattern(code), ["row", "field", "sentence_start"]
    in_clause = IS_COMPLAINT & pl.col("clause").str.contains(pattern)
    # The complaint can be in another clause of the sentence, or call the code "the error" later in the review.
    in_sentence = pl.col("quote").str.contains(pattern)
    refers_to_code = pl.col("clause").str.contains(_CONTEXT) & in_sentence.any().over("row")
    is_hazard = pl.col("attribute") == SAFETY  # smoke in the same sentence is a problem of its own
    return IS_COMPLAINT & (in_clause | refers_to_code | (in_sentence & ~in_clause.any().over(sentence) & ~is_hazard))
