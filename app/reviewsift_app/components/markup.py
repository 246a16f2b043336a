"""Renders a template. A click on a `data-go` element sets those query parameters; `view` switches the page."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from reviewsift.export.html import create_template_environment
from reviewsift.insights.failure_time import describe_duration
from reviewsift.insights.flags import describe_incident_count
from reviewsift_app import pages, url
from reviewsift_app.scripts import register_component

_TEMPLATES = create_template_environment(Path(__file__).parents[1] / "templates")
_TEMPLATES.filters |= {"incidents": describe_incident_count, "duration": describe_duration, "month": "{:%b %Y}".format}
_TEMPLATES.globals |= {"has_filters": url.has_filters, "no_filters": dict.fromkeys(url.FILTER_PARAMS)}
_mount_component = register_component("markup", '<div class="rs-root" tabindex="-1"></div>')


def show_template(
    template: str,
    key: str | None = None,
    page_number: int = 1,
    on_action: Callable[[dict[str, Any]], None] | None = None,
    select_options: Mapping[str, Sequence[str]] | None = None,
    **values: object,
) -> None:
    """`key` distinguishes several uses of `template` on a page. A change of `page_number` scrolls to its top.

    `on_action` receives the `data-action` of a clicked button or a changed select. `select_options` holds the options
    that each select names in `data-options`, and may be filled while the template renders.
    """
    key = f"markup-{key or template}"

    def handle_click() -> None:
        if params := st.session_state[key].get("go"):
            url.update_params(params)

    def handle_action() -> None:
        if on_action and (action := st.session_state[key].get("action")):
            on_action(action)

    data = {
        "html": _TEMPLATES.get_template(f"{template}.html").render(values),
        "selectOptions": select_options,
        "pageNumber": page_number,
        "paths": pages.URL_PATHS,
        "sharedParams": {
            name: value for name, value in url.get_shared_params().items() if name not in url.SCOPE_PARAMS
        },
    }
    _mount_component(data=data, key=key, on_go_change=handle_click, on_action_change=handle_action)


def show_empty_state(message: str, key: str = "empty") -> None:
    """`message` has no final period, because "among the filtered reviews" follows it while a filter is set."""
    show_template("empty", key, message=message)
