"""Review filters, and the columns by which reviews can be grouped."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any

import polars as pl

from reviewsift.core.labels import ATTRIBUTES
from reviewsift.core.languages import LANGUAGE_NAMES, parse_language
from reviewsift.core.validation import (
    create_argument_error,
    parse_boolean,
    parse_choice,
    parse_date,
    parse_integer,
    parse_list,
    parse_text,
)
from reviewsift.errors import UserError
from reviewsift.text.search import search_reviews

MISSING_LABEL = "(not given)"
CONDITIONS = ("product", "category", "stars", "since", "until", "verified", "free_product", "language", "text")

STARS = (pl.col("rating") + 0.5).floor().clip(1, 5).cast(pl.Int64)
_BOOLEAN_LABELS = {
    "verified": {True: "Verified purchase", False: "Not verified"},
    "free_product": {True: "Free product", False: "No free-product notice"},
}
_BUILT_IN_GROUPINGS = {
    "product": pl.col("product"),
    "category": pl.col("category").replace("", None),
    "stars": pl.format("{} ★", STARS),
    "language": pl.col("language").replace(LANGUAGE_NAMES),
    **{name: pl.col(name).replace_strict(labels, default=None) for name, labels in _BOOLEAN_LABELS.items()},
}


def parse_conditions(arguments: Mapping[str, object], list_names: Callable[[str], Collection[str]]) -> dict[str, Any]:
    """Validate the arguments of `Analysis.where`, dropping those that are None. `list_names` takes a column."""
    conditions: dict[str, Any] = {}
    for argument, value in arguments.items():
        name = parse_choice("condition", argument, CONDITIONS)
        if value is None:
            continue
        if name in ("product", "category"):
            conditions[name] = [parse_choice(name, item, list_names(name)) for item in parse_list(name, value)]
        elif name == "language":
            conditions[name] = [LANGUAGE_NAMES[parse_language(item)] for item in parse_list(name, value)]
        elif name == "stars":
            conditions[name] = sorted({parse_integer(name, item, 1, 5) for item in parse_list(name, value)})
        elif name in ("since", "until"):
            conditions[name] = parse_date(name, value)
        elif name in _BOOLEAN_LABELS:
            conditions[name] = parse_boolean(name, value)
        elif query := parse_text(name, value).strip():
            conditions[name] = query
    return {name: conditions[name] for name in CONDITIONS if name in conditions}


def filter_reviews(reviews: pl.DataFrame, conditions: Mapping[str, Any]) -> pl.DataFrame:
    """Return the reviews that meet all the parsed `conditions`."""
    for name, value in conditions.items():
        match name:
            case "text":
                reviews = search_reviews(reviews, value)
            case "since":
                reviews = reviews.filter(pl.col("date") >= value)
            case "until":
                reviews = reviews.filter(pl.col("date") <= value)
            case _:
                column = {"stars": STARS, "language": _BUILT_IN_GROUPINGS["language"]}.get(name, pl.col(name))
                reviews = reviews.filter(column.is_in(value) if isinstance(value, list) else column == value)
    return reviews


def describe_condition(name: str, value: object) -> str:
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    elif isinstance(value, bool):
        value = "yes" if value else "no"
    return f"{name.replace('_', ' ')}: {value}"


def list_groupings(reviews: pl.DataFrame, segments: pl.DataFrame) -> list[str]:
    """Return the built-in groupings with several values in `reviews`, and the segment columns."""
    columns = {name: "rating" if name == "stars" else name for name in _BUILT_IN_GROUPINGS}
    varying = [name for name, column in columns.items() if reviews[column].drop_nulls().n_unique() > 1]
    return list(dict.fromkeys([*varying, *segments["column"].unique(maintain_order=True)]))


def parse_grouping(column: object, segments: pl.DataFrame) -> str:
    groupings = dict.fromkeys([*_BUILT_IN_GROUPINGS, *segments["column"].unique(maintain_order=True)])
    try:
        return parse_choice("column", column, groupings)
    except UserError as error:
        raise UserError(f"{error} To keep another column, analyze with --compare-by.") from None


def parse_group(column: str, value: object, labels: pl.Series) -> str:
    """Return the one of `labels` that `value` names. Stars may be a number, and a boolean column yes or no."""
    names: list[str] = labels.unique(maintain_order=True).to_list()
    with suppress(UserError):
        return parse_choice(column, value, names)
    with suppress(UserError):
        if column == "stars":
            value = f"{parse_integer(column, value)} ★"
        elif column == "language":
            value = LANGUAGE_NAMES[parse_language(value)]
        elif column in _BOOLEAN_LABELS:
            value = _BOOLEAN_LABELS[column][parse_boolean(column, value)]
    return parse_choice(column, value, names)


def sort_groups(groups: pl.DataFrame) -> pl.DataFrame:
    """Put the star groups in `product` in ascending order. Other groups keep their order."""
    is_star_group = pl.col("product").str.contains("^[1-5] ★$")
    return groups.sort(pl.when(is_star_group).then("product"), nulls_last=True, maintain_order=True)


def get_group_labels(reviews: pl.DataFrame, segments: pl.DataFrame, column: str) -> pl.Series:
    """Return each review's group. A segment column shadows a built-in grouping of the same name."""
    values = segments.filter(column=column)
    if column in _BUILT_IN_GROUPINGS and (column == "product" or values.is_empty()):
        labels = reviews.select(_BUILT_IN_GROUPINGS[column]).to_series()
    else:
        labels = reviews.select("row").join(values, on="row", how="left", maintain_order="left")["value"]
    return labels.cast(pl.String).fill_null(MISSING_LABEL)


def parse_topic(topic: object, topics: Collection[str]) -> str:
    """Return the one of `topics` that `topic` names. A standard attribute is valid even if no review mentions it."""
    for choices in (topics, ATTRIBUTES):
        with suppress(UserError):
            return parse_choice("topic", topic, choices)
    return parse_choice("topic", topic, topics)


def parse_reviews(value: object, reviews: pl.DataFrame) -> pl.DataFrame:
    """Return `value`, a frame of some `reviews`, with any of their columns that it lacks."""
    if not isinstance(value, pl.DataFrame) or not value.schema.get("row", pl.Null()).is_integer():
        raise create_argument_error("reviews", type(value).__name__, 'a polars frame with an integer "row" column')
    missing = reviews.select("row", pl.exclude(value.columns))
    return value.cast({"row": pl.Int64}).join(missing, on="row", maintain_order="left")
