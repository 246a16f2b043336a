"""Parses the time to failure that a complaint states, as in "died after 18 months"."""

import polars as pl

# Under other attributes a duration is a delivery time, a battery life or the wait for a refund.
_FAILURE_ATTRIBUTES = ["Reliability", "Build quality", "Leaks and waterproofing", "Safety"]
_UNIT_DAYS = {"day": 1.0, "week": 7.0, "month": 365 / 12, "year": 365.0, "yr": 365.0}
_CARDINALS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_NUMBER_WORDS = {word: float(number) for number, word in enumerate(_CARDINALS.split(), 1)} | {
    "eighteen": 18.0,
    "half a": 0.5,
    "a couple of": 2.0,
    "a couple": 2.0,
    "couple of": 2.0,
    "a few": 3.0,
    "few": 3.0,
    "the first": 1.0,
    "a": 1.0,
}
_QUALIFIER = "only|just|about|around|approximately|almost|nearly|barely|over|under|less than|more than|a little|a bit"
_INTRODUCTION = r"after|within|in|lasted(?: for)?|(?:worked|ran)(?: \w+)? for"
_DURATION = (
    rf"(?-u)\b(?:(?<introduction>{_INTRODUCTION}) (?:(?:{_QUALIFIER}) )*)?"
    rf"(?<number>\d{{1,3}}(?:\.\d+)?|{'|'.join(_NUMBER_WORDS)})(?<half> and a half| 1/2)?"
    rf" (?<unit>{'|'.join(_UNIT_DAYS)})s?\b(?<trailing_half> and a half)?(?: (?<suffix>later|old|in|into)\b)?"
)
# These durations are measured from another event than the purchase, or are a frequency.
_OTHER_DURATION = (
    r"(?-u)\b(?:days?|weeks?|months?|years?|yrs?),? (?:ago|warranty|(?:after|past|of|out of|beyond) (?:the |my )?"
    r"(?:[!-~]+ ){0,2}(?:warranty|repair))|\b(?:times|twice|once) (?:in|within)\b"
)


def parse_failure_times(complaints: pl.LazyFrame) -> pl.LazyFrame:
    """Keep the `complaints` whose `quote` states a time to failure, and add the first duration as `failure_days`."""
    text, groups = pl.col("quote").str.to_lowercase(), pl.col("duration").struct
    number = groups.field("number")
    count = pl.coalesce(number.cast(pl.Float64, strict=False), number.replace_strict(_NUMBER_WORDS, default=None))
    count += 0.5 * pl.coalesce(groups.field("half"), groups.field("trailing_half")).is_not_null()
    days = count * groups.field("unit").replace_strict(_UNIT_DAYS, default=None)
    return (
        complaints.filter(pl.col("attribute").is_in(_FAILURE_ATTRIBUTES))
        .filter(pl.col("quote").str.contains_any(list(_UNIT_DAYS), ascii_case_insensitive=True))
        # Not a third filter, which the optimizer would merge with the cheap ones and evaluate on every row.
        .with_columns(duration=pl.when(~text.str.contains(_OTHER_DURATION)).then(text).str.extract_groups(_DURATION))
        .filter(groups.field("introduction").is_not_null() | groups.field("suffix").is_not_null())
        .with_columns(failure_days=days.round().cast(pl.Int64))
        .drop("duration")
    )


def describe_duration(days: int) -> str:
    """Format `days` in the largest unit of which it is at least two, so that 540 is "18 months"."""
    unit = next((unit for unit in ("year", "month", "week") if days >= 2 * _UNIT_DAYS[unit] - 1), "day")
    count = round(days / _UNIT_DAYS[unit], 1 if unit == "year" else 0)
    return f"{count:g} {unit}{'s' * (count != 1)}"
