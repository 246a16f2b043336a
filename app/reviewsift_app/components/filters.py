"""The filters in the sidebar."""

from contextlib import suppress
from datetime import date
from typing import Any

import streamlit as st

from reviewsift.analysis import Analysis
from reviewsift.core.languages import LANGUAGE_NAMES
from reviewsift_app import url

STARS = ["1", "2", "3", "4", "5"]
DATE_LIMITS: dict[str, Any] = {"min_value": date(1970, 1, 1), "max_value": date(2100, 1, 1)}
_FLAG_LABELS = {"verified": "Verified purchases", "free_product": "Free-product reviews"}
_FLAG_OPTIONS = {"yes": "Only", "no": "Without"}


def choose_filters(analysis: Analysis) -> dict[str, Any]:
    """Render the filters whose columns have data, and return the conditions for `Analysis.where`."""
    reviews, conditions = analysis.reviews, dict[str, Any]()
    with st.sidebar.container(gap="xsmall", key="filters"):
        if "category" in analysis.groupings:
            categories = reviews["category"].unique().replace("", None).drop_nulls().sort().to_list()
            conditions["category"] = st.selectbox(
                "Category",
                index=None,
                placeholder="All",
                **url.bind_choice("category", categories, resets=["page", *url.SCOPE_PARAMS]),
            )
        if "language" in analysis.groupings and analysis.summary.has_other_languages:
            binding = url.bind_choice("language", list(analysis.summary.languages))
            conditions["language"] = st.selectbox(
                "Language", index=None, placeholder="All", format_func=LANGUAGE_NAMES.__getitem__, **binding
            )
        if reviews["rating"].count():
            requested = [stars for stars in STARS if stars in st.query_params.get_all("stars")]
            binding = url.bind_widget("stars", requested, lambda new: {"stars": new})
            conditions["stars"] = tuple(map(int, st.pills("Stars", STARS, selection_mode="multi", **binding))) or None
        if analysis.summary.last_date:
            for name in ("since", "until"):
                conditions[name] = st.date_input(
                    name.capitalize(), None, format="YYYY-MM-DD", **DATE_LIMITS, **_bind_date(name)
                )
        for name, label in _FLAG_LABELS.items():
            if name in analysis.groupings:
                answer = st.segmented_control(
                    label,
                    format_func=_FLAG_OPTIONS.__getitem__,
                    width="stretch",
                    **url.bind_choice(name, list(_FLAG_OPTIONS)),
                )
                conditions[name] = answer and answer == "yes"
        conditions = {name: value for name, value in conditions.items() if value is not None}
        if conditions:
            st.button(
                "Clear filters", type="tertiary", on_click=url.update_params, args=[dict.fromkeys(url.FILTER_PARAMS)]
            )
    return conditions


def parse_date_param(name: str) -> date | None:
    with suppress(ValueError):
        return min(max(date.fromisoformat(st.query_params.get(name, "")), date(1970, 1, 1)), date(2100, 1, 1))
    return None


def _bind_date(name: str) -> dict[str, Any]:
    return url.bind_widget(name, parse_date_param(name), lambda new: {name: new and str(new)})
