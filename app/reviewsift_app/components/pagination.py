"""Paginated lists. The page number is a query parameter."""

from dataclasses import dataclass
from typing import Any

import polars as pl
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from reviewsift_app import url
from reviewsift_app.components import markup


@dataclass(frozen=True)
class Page:
    number: int  # 1-based
    size: int
    container: DeltaGenerator  # above the pagination widget

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    def select_rows(self, table: pl.DataFrame) -> pl.DataFrame:
        return table.slice(self.offset, self.size)

    def show_template(self, template: str, **values: Any) -> None:
        with self.container:
            markup.show_template(template, page_number=self.number, **values)


def paginate(row_count: int, page_size: int, param: str = "page") -> Page:
    """Render the pagination widget if there is more than one page, and return the current page."""
    container = st.container(gap="xsmall")
    page_count, requested = max(-(-row_count // page_size), 1), st.query_params.get(param, "")
    number = min(max(int(requested[:9]), 1), page_count) if requested.isdecimal() else 1
    if page_count > 1:
        st.pagination(page_count, **url.bind_widget(param, number, lambda new: {param: str(new)}, resets=()))
    return Page(number, page_size, container)
