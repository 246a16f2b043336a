"""The switch between complaints and praise."""

import streamlit as st

from reviewsift.core.types import Sentiment
from reviewsift_app import url

_LABELS: dict[Sentiment, str] = {"negative": "Complaints", "positive": "Praise"}


def choose_sentiment() -> Sentiment:
    binding = url.bind_choice("show", list(_LABELS), "negative", resets=())
    sentiment: Sentiment = st.segmented_control(
        "Show", format_func=_LABELS.__getitem__, required=True, label_visibility="collapsed", **binding
    )
    return sentiment
