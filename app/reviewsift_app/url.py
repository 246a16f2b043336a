"""View state lives in query parameters, so it survives a reload, browser history and shared links."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

FILTER_PARAMS = ("category", "stars", "since", "until", "verified", "free_product", "language")
SCOPE_PARAMS = ("product", "whole")
type Params = Mapping[str, str | list[str] | None]


def get_shared_params() -> dict[str, list[str]]:
    """Return the parameters that every link to another page includes."""
    names = ("analysis", *SCOPE_PARAMS, *FILTER_PARAMS)
    return {name: st.query_params.get_all(name) for name in names if name in st.query_params}


def has_filters() -> bool:
    return any(name in st.query_params for name in FILTER_PARAMS)


def update_params(values: Params) -> None:
    """Set `values` in one browser history entry. None removes a parameter."""
    merged = {name: st.query_params.get_all(name) for name in st.query_params} | dict(values)
    st.query_params.from_dict({name: value for name, value in merged.items() if value not in (None, [])})


def bind_widget(
    name: str, value: object, to_params: Callable[[Any], Params], resets: Sequence[str] = ("page",)
) -> dict[str, Any]:
    """Return widget arguments that display `value`. A change sets `to_params(new_value)` and removes `resets`."""
    key = f"url/{name}"
    st.session_state[key] = value
    return {
        "key": key,
        "on_change": lambda: update_params({**dict.fromkeys(resets), **to_params(st.session_state[key])}),
    }


def bind_choice(
    name: str, options: Sequence[str], default: str | None = None, resets: Sequence[str] = ("page",)
) -> dict[str, Any]:
    """Bind a single-choice widget to the parameter `name`."""
    value = st.query_params.get(name)
    binding = bind_widget(name, value if value in options else default, lambda new: {name: new}, resets)
    return {"options": options, **binding}


def bind_choices(
    name: str, options: Sequence[str], default: Sequence[str], max_count: int | None = None
) -> dict[str, Any]:
    """Bind a multiselect to the parameter `name`. An empty selection is an empty parameter, not the `default`."""
    requested = st.query_params.get_all(name)
    selected = [option for option in dict.fromkeys(requested) if option in options]
    value = selected if selected or requested == [""] else list(default)
    binding = bind_widget(name, value[:max_count], lambda new: {name: new or ""})
    return {"options": options, "max_selections": max_count, **binding}


def bind_text(name: str) -> dict[str, Any]:
    return bind_widget(name, st.query_params.get(name, ""), lambda new: {name: new or None})
