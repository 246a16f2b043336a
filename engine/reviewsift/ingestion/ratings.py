"""Parses ratings, and converts each file's scale to five stars."""

import re
from collections import Counter
from typing import NamedTuple
from unicodedata import normalize

import polars as pl

from reviewsift.errors import ChoiceNeededError

_NUMBER_WORDS = {word: number for number, word in enumerate(["one", "two", "three", "four", "five"], 1)}
_RATING = re.compile(
    r"(?:rated |scored )?(?P<value>\d{1,3}(?:[.,]\d+)?(?:e\+?0+)?)\s*(?:stars? )?"
    r"(?:(?P<percent>%)|(?:/|out of|of|von|sur|de|su|van|av|z|em)\s*(?P<scale>\d{1,3})(?:[.,]0)?)?"
    # A unit or a label: "stars", "Sternen", "5 - Very satisfied", "1 (poor)".
    r"\s*(?:(?:star|stern|sterren|étoile|estrel|stell|stjärn|bubble|point)\w*(?: rating)?"
    r"|[★⭐*]|[-–=(]\s*[^\W\d].*)?\.?"
)
_SCALE_IN_HEADER = re.compile(r"(?i)(?:(?<!\d)[01] ?(?:-|–|_|to) ?|(?:out)?[ _]of[ _]|/ ?)(\d{1,3})(?!\d)")
_MAX_OUTLIER_SHARE = 0.1
_MIN_COUNT_FOR_UNUSUAL_SCALE = 30


class Rating(NamedTuple):
    value: float
    scale: int | None = None  # if the cell states it, as in "8/10"


class AmbiguousScaleError(ChoiceNeededError):
    """The ratings fit more than one scale."""


def parse_rating(cell: str) -> Rating | None:
    cell = normalize("NFKC", cell).strip().lower()
    if number := _NUMBER_WORDS.get(re.sub(r"[ _-]?stars?$", "", cell)):
        return Rating(float(number), 5)
    if match := _RATING.fullmatch(cell):
        return Rating(
            float(match["value"].replace(",", ".")), 100 if match["percent"] else int(match["scale"] or 0) or None
        )
    star_count = cell.count("★") + cell.count("⭐")
    return Rating(float(star_count), max(5, star_count + cell.count("☆"))) if star_count else None


def is_rating_column(values: list[str], max_value: int = 100) -> bool:
    """Return whether `values` are ratings, and not a model's scores, thumbs, vote counts or product averages."""
    ratings = [rating for rating in map(parse_rating, values) if rating and rating.value <= (rating.scale or max_value)]
    numbers = sorted(rating.value for rating in ratings if rating.value)  # 0 can mean unrated
    if (
        len(ratings) < 0.7 * len(values)
        or not numbers
        or any(re.match(r"-[\d.]", value) for value in values[:30] if value != "-1")
    ):
        return False
    if numbers[-1] <= 1:
        return numbers[0] == 1 and len(numbers) == len(values)
    if numbers[int((len(numbers) - 1) * (1 - _MAX_OUTLIER_SHARE))] > 10:
        return numbers[len(numbers) // 2] > 10
    return sum(number >= 1 and (number % 0.5 == 0 or numbers[-1] > 5) for number in numbers) >= 0.7 * len(numbers)


def detect_rating_scale(cells: pl.Series, file_name: str) -> int:
    """Return the highest possible rating of the column, from its header, its stated scales or its range."""
    ratings = [
        (rating, count) for cell, count in cells.rename("cell").value_counts().rows() if (rating := parse_rating(cell))
    ]
    stated_scales: Counter[int] = Counter()
    bare_values: Counter[float] = Counter()
    for rating, count in sorted(ratings, key=lambda item: item[0].scale or 0):
        if rating.scale:
            stated_scales[rating.scale] += count
        elif rating.value:
            bare_values[rating.value] += count

    def is_in_range(scale: int) -> bool:
        outlier_count = sum(count for value, count in bare_values.items() if value > scale)
        return outlier_count <= _MAX_OUTLIER_SHARE * bare_values.total()

    if (match := _SCALE_IN_HEADER.search(cells.name)) and 2 <= int(match[1]) <= 100 and is_in_range(int(match[1])):
        return int(match[1])
    for scale, _ in stated_scales.most_common(1):
        if is_in_range(scale) and (stated_scales.total() >= bare_values.total() or not is_in_range(5)):
            return scale
    scale = next((scale for scale in (5, 10, 20) if is_in_range(scale)), 100)
    if scale == 100 and set(bare_values) <= {10, 20, 30, 40, 50} and 50 in bare_values:
        return 50  # Tripadvisor's bubbles
    if scale == 10 and (maximum := max(bare_values)) in (6, 7):
        if bare_values.total() >= _MIN_COUNT_FOR_UNUSUAL_SCALE and bare_values[maximum] > 0.1 * bare_values.total():
            return int(maximum)
        raise AmbiguousScaleError(
            f'In {file_name}, the ratings under "{cells.name}" could be out of {maximum:g} or out of 10.',
            "State the scale with --rating-scale.",
        )
    return scale


def parse_ratings(cells: pl.Series, scale: int) -> pl.Series:
    """Return stars out of five. A cell that states its own scale keeps it; a value outside its scale is null."""
    return cells.replace_strict(
        {cell: _convert_to_stars(cell, scale) for cell in cells.unique()}, return_dtype=pl.Float64
    )


def _convert_to_stars(cell: str, column_scale: int) -> float | None:
    if not (rating := parse_rating(cell)) or rating.value > (scale := rating.scale or column_scale):
        return None
    # 0 means unrated on a five-star scale, and is the lowest rating on others.
    return rating.value or None if scale == 5 else max(1.0, round(rating.value * 5 / scale, 3))
