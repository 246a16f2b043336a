"""The choice of one product, a whole category, or all reviews."""

from dataclasses import dataclass

import streamlit as st

from reviewsift.analysis import Analysis
from reviewsift.core.types import ALL_REVIEWS
from reviewsift.export.html import format_count
from reviewsift_app import url
from reviewsift_app.components.frame import stop_for_filters
from reviewsift_app.state import AnalysisSession

_ALL_PRODUCTS = ("whole", "*")


@dataclass(frozen=True)
class Scope:
    name: str
    analysis: Analysis
    conditions: dict[str, str]  # applied after the sidebar filters

    @property
    def link_params(self) -> dict[str, str]:
        """The query parameters that restrict the evidence dialog to this scope."""
        return {f"in_{name}": value for name, value in self.conditions.items()}

    @property
    def page_params(self) -> dict[str, str]:
        """The query parameters that select this scope on another page."""
        names = {"product": "product", "category": "whole"}
        return {names[name]: value for name, value in self.conditions.items()} or dict([_ALL_PRODUCTS])


def choose_scope(session: AnalysisSession, *, everything_first: bool = False) -> Scope:
    filtered = session.filter_reviews()
    if session.unfiltered.products.height == 1:
        return Scope(session.unfiltered.products["product"][0], filtered, {})
    sizes = {("product", name): count for name, count in filtered.products.select("product", "reviews").rows()}
    # The default comes from the whole file, so that a filter does not switch to another product.
    largest = (("product", name) for name in session.unfiltered.products["product"])
    default = _ALL_PRODUCTS if everything_first else next(option for option in largest if option in sizes)
    categories = (
        filtered.reviews["category"].value_counts(sort=False).sort("count", "category", descending=[True, False])
    )
    category_sizes = {("whole", name): count for name, count in categories.rows() if name and categories.height > 1}
    # Only five categories precede the products, so that the largest products stay visible.
    sizes = {
        _ALL_PRODUCTS: filtered.reviews.height,
        **dict(list(category_sizes.items())[:5]),
        **sizes,
        **category_sizes,
    }
    requested = next(((kind, st.query_params[kind]) for kind in url.SCOPE_PARAMS if kind in st.query_params), default)
    column = "product" if requested[0] == "product" else "category"
    if requested not in sizes and requested[1] in session.unfiltered.reviews[column]:  # a filter must not replace it
        sizes[requested] = (filtered.reviews[column] == requested[1]).arg_true().len()

    def format_option(option: tuple[str, str]) -> str:
        name = (
            "All products" if option == _ALL_PRODUCTS else f"All of {option[1]}" if option[0] == "whole" else option[1]
        )
        return (
            f"{name if len(name) < 110 else name[:75] + ' … ' + name[-30:]} ({format_count(sizes[option], 'review')})"
        )

    binding = url.bind_widget(
        "scope", requested if requested in sizes else default, lambda new: dict.fromkeys(url.SCOPE_PARAMS) | dict([new])
    )
    kind, name = selected = st.selectbox(
        "Product", list(sizes), format_func=format_option, label_visibility="collapsed", **binding
    )
    if not sizes[selected]:
        stop_for_filters()
    if selected == _ALL_PRODUCTS:
        return Scope(session.filters.get("category", ALL_REVIEWS), filtered, {})
    conditions = {"product" if kind == "product" else "category": name}
    return Scope(name, session.filter_reviews(**conditions), conditions)
