"""Parses dates, with one order of day, month and year per file."""

import re
from datetime import UTC, date, datetime, timedelta

import polars as pl
from dateutil import parser

from reviewsift.core.types import DateOrder
from reviewsift.errors import ChoiceNeededError

_TIME = r"\d{1,2}:\d\d(:\d\d)?(\.\d+)?( ?[ap]m)?( ?(Z|UTC|GMT|[+-]\d\d:?\d\d))*"
_NON_DATE_PARTS = (
    r"(?i)^(reviewed|written|posted|published)( in .* on| on|:)? |^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* +"
    rf"|^{_TIME}[ ,]+|[T ,]+(at )?{_TIME}$"
)
_DAY_AND_MONTH = re.compile(r"(\d{1,2})[-/. ]+(\d{1,2})[-/., ]+(?:\d\d|\d{4})\b")
_SHORT_DATE = re.compile(r"([0-3]\d)[-/.](\d\d)[-/.]([0-3]\d)")
_FULL_YEAR_FIRST = re.compile(r"\d{4}[-/.]\d")
_EXCEL_EPOCH = date(1899, 12, 30)


class AmbiguousDatesError(ChoiceNeededError):
    """The dates of a column fit more than one order."""


def is_date(cell: str) -> bool:
    day = re.sub(_NON_DATE_PARTS, "", cell)
    return _parse_date(day, "month-first") is not None or bool(_SHORT_DATE.fullmatch(day))


def parse_dates(cells: pl.Series, order: DateOrder | None) -> pl.Series:
    """Return null for an unreadable date and for one in the future, which would shift trends and alerts."""
    days = _strip_times(cells)
    dates = {day: _parse_date(day, order or "month-first") for day in days.unique()}
    return days.replace_strict(dates, return_dtype=pl.Date)


def detect_date_order(cells: pl.Series, file_name: str) -> DateOrder | None:
    """Return the order that the dates prove, or None if none depends on it. Raise AmbiguousDatesError otherwise."""
    days = _strip_times(cells).unique(maintain_order=True).to_list()

    def create_error(day: str, orders: str) -> AmbiguousDatesError:
        cause = f'In {file_name}, {day} under "{cells.name}" could be {orders.replace("-", " ")}.'
        return AmbiguousDatesError(cause, f"State the order with --date-order {orders}.")

    short_dates = [match for day in days if (match := _SHORT_DATE.fullmatch(day))]
    if short_dates and all(_parse_date(match[0], "year-first") for match in short_dates):
        # The year varies less than the day.
        has_leading_year = len({match[3] for match in short_dates}) > 2 * len({match[1] for match in short_dates})
        is_day_first = all(_parse_date(match[0], "day-first") for match in short_dates)
        is_month_first = all(int(match[1]) <= 12 for match in short_dates)
        if not (is_day_first or is_month_first) or any(map(_FULL_YEAR_FIRST.match, days)):
            return "year-first"
        if has_leading_year or "-" in short_dates[0][0]:  # a leading year is rare with slashes or dots
            raise create_error(short_dates[0][0], "year-first, day-first or month-first")
    numeric = [(day, int(match[1]), int(match[2])) for day in days if (match := _DAY_AND_MONTH.match(day))]
    is_day_first = any(first > 12 >= second for _, first, second in numeric)
    is_month_first = any(second > 12 >= first for _, first, second in numeric)
    if is_day_first != is_month_first:
        return "day-first" if is_day_first else "month-first"
    for day, first, second in numeric:
        if first != second and max(first, second) <= 12:
            raise create_error(day, "day-first or month-first")
    return None


def apply_stated_order(cells: pl.Series, detected: DateOrder | None, stated: DateOrder | None) -> DateOrder | None:
    """Return `stated`, unless more of the dates are valid in the `detected` order."""
    if not (detected and stated) or detected == stated:
        return detected or stated
    if "year-first" not in (detected, stated):
        return detected  # proved by a number above 12
    return stated if parse_dates(cells, stated).count() >= parse_dates(cells, detected).count() else detected


def _strip_times(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().str.replace_all(_NON_DATE_PARTS, "")


def _parse_date(day: str, order: DateOrder) -> date | None:
    try:
        if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{12,13}", day):  # Unix time, in seconds or milliseconds
            parsed = datetime.fromtimestamp(float(day) / (1000 if float(day) > 1e11 else 1), UTC).date()
        elif re.fullmatch(r"[345]\d{4}([.,]\d+)?", day):
            parsed = _EXCEL_EPOCH + timedelta(int(day[:5]))
        elif 6 <= len(day) <= 60:
            if short := _SHORT_DATE.fullmatch(day):  # dateutil would take any number above 31 for the year
                first, second, third = short.groups()
                day = f"20{first}-{second}-{third}" if order == "year-first" else f"{first}/{second}/20{third}"
            # With this default, a date without a year fails the range check below.
            is_day_first = order == "day-first" and not day[:4].isdigit()
            parsed = parser.parse(day, default=datetime.min, dayfirst=is_day_first, ignoretz=True).date()
        else:
            return None
    except ValueError, OverflowError:
        return None
    return parsed if parsed.year >= 1990 and parsed <= date.today() + timedelta(1) else None  # a day for time zones
