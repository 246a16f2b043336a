"""Ranked pros and cons from product reviews, with the sentences behind them."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from reviewsift.errors import UserError

if TYPE_CHECKING:
    from reviewsift.analysis import Analysis, load
    from reviewsift.export.report import write_report
    from reviewsift.pipeline.analyze import analyze
    from reviewsift.pipeline.reader import Reader

__all__ = ["Analysis", "Reader", "UserError", "analyze", "load", "write_report"]

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_MODULE_BY_NAME = {
    "Analysis": "analysis",
    "load": "analysis",
    "analyze": "pipeline.analyze",
    "Reader": "pipeline.reader",
    "write_report": "export.report",
}


def __getattr__(name: str) -> object:
    """Import on first use, so that `reviewsift --help` waits for no library."""
    if name not in _MODULE_BY_NAME:
        raise AttributeError(f"module 'reviewsift' has no attribute '{name}'")
    return getattr(import_module(f"reviewsift.{_MODULE_BY_NAME[name]}"), name)
