"""The page registry and the sidebar navigation."""

from typing import NoReturn

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from reviewsift_app import url
from reviewsift_app.scripts import register_component

# Script name in views/ -> (title, icon).
_PAGES = {
    "upload": ("Analyses", "folder_open"),
    "overview": ("Overview", "dashboard"),
    "products": ("Products", "table_rows"),
    "product": ("Product details", "inventory_2"),
    "fixes": ("What to fix", "build"),
    "trends": ("Trends", "trending_up"),
    "changes": ("What changed", "difference"),
    "compare": ("Compare", "compare_arrows"),
    "reviews": ("Reviews", "search"),
    "topics": ("Topics", "account_tree"),
    "add": ("Add reviews", "library_add"),
    "file": ("File check", "fact_check"),
    "export": ("Export", "download"),
}
_RESEARCH_PAGES = {
    "key_instances": ("Key instances", "grid_on"),
    "gate": ("Gate", "tune"),
    "quality": ("Quality", "verified"),
}
_STANDALONE_PAGES = ("upload", *_RESEARCH_PAGES)
URL_PATHS = {name: title.lower().replace(" ", "-") for name, (title, _) in (_PAGES | _RESEARCH_PAGES).items()}
URL_PATHS["product"] = "pros-and-cons"  # its earlier title, which saved links have
_mount_page_script, _mount_redirect = register_component("page"), register_component("redirect")


def get_script_path(name: str) -> str:
    return f"views/{name}.py"


def create_pages() -> list[StreamlitPage]:
    return [
        st.Page(get_script_path(name), title=title, url_path=URL_PATHS[name], default=name == "upload")
        for name, (title, _) in (_PAGES | _RESEARCH_PAGES).items()
    ]


def redirect_to_analyses() -> NoReturn:
    """Replace the history entry. After `st.switch_page`, Back would return to the discarded job."""
    _mount_redirect(data="")
    st.stop()


def show_navigation(current_title: str, *, with_analysis: bool) -> None:
    """Render page links, because Streamlit's built-in menu would drop the query parameters."""

    def show_links(pages: dict[str, tuple[str, str]]) -> None:
        for name, (title, icon) in pages.items():
            disabled = not with_analysis and name not in _STANDALONE_PAGES
            st.page_link(
                get_script_path(name),
                label=title,
                icon=f":material/{icon}:",
                query_params=url.get_shared_params(),
                disabled=disabled,
            )

    _mount_page_script(key="page-script")
    with st.sidebar.container(gap=None):
        show_links(_PAGES)
        is_research = current_title in [title for title, _ in _RESEARCH_PAGES.values()]
        with st.expander("Research", is_research, type="compact"), st.container(gap=None):
            show_links(_RESEARCH_PAGES)
