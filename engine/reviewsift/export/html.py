"""HTML from templates. Every value is escaped."""

from datetime import date
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined


def create_template_environment(template_directory: Path) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(template_directory),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "n": "{:,}".format,
        "percent": format_percent,
        "signed": format_signed,
        "day": format_day,
        "counted": format_count,
    }
    return environment


def format_percent(share: float) -> str:
    """Format `share` with enough precision that a non-zero value is never shown as 0%."""
    return f"{share:.0%}" if share >= 0.0095 or share == 0 else f"{share:.1%}" if share >= 0.0005 else "<0.1%"


def format_signed(number: float, digits: int = 1) -> str:
    return f"{number:+.{digits}f}".replace("-", "−") if round(number, digits) else f"{0:.{digits}f}"


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def format_day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def format_period(start: date, period: str) -> str:
    labels = {"week": format_day(start), "month": f"{start:%b %Y}", "year": str(start.year)}
    return labels.get(period, f"Q{(start.month + 2) // 3} {start.year}")
