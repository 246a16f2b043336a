"""The JavaScript of the dashboard's custom components."""

from collections.abc import Callable
from importlib.resources import files
from typing import Any

import streamlit as st


def register_component(name: str, html: str | None = None) -> Callable[..., Any]:
    """Register `<name>.js` as a component, and return the function that mounts it."""
    source = (files(__package__) / f"{name}.js").read_text(encoding="utf-8")
    return st.components.v2.component(f"reviewsift_{name}", html=html, js=source, isolate_styles=False)
