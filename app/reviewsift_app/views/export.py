"""Export: downloads of the current scope."""

import streamlit as st

from reviewsift.export.brief.content import MAX_PRODUCT_PAGES
from reviewsift.export.tables import TABLES, get_table_title
from reviewsift_app.components.downloads import show_download_button
from reviewsift_app.components.frame import open_page
from reviewsift_app.components.scope import choose_scope
from reviewsift_app.components.text import show_section

scope = choose_scope(open_page("Can I send this on?"), everything_first=True)
product_count = scope.analysis.products.height
products = f"{product_count}" if product_count <= MAX_PRODUCT_PAGES else f"{MAX_PRODUCT_PAGES} most reviewed"
length = "One page" if product_count == 1 else f"A summary, then a page for each of the {products} products"

with st.container(border=True):
    show_section("Brief", f"{length}: reports of possible harm, the rating, the top problems and what buyers praise.")
    with st.container(horizontal=True):
        show_download_button(scope, "PDF", ".pdf")
        show_download_button(scope, "PowerPoint slides", ".pptx")
        show_download_button(scope, "HTML report", ".html")

with st.container(border=True):
    show_section("Data", "The workbook has a sheet for each question, and one with the mentions behind them.")
    is_pooled = product_count > 1 and st.toggle("Rank these products together", value="category" in scope.conditions)
    show_download_button(scope, "Excel workbook", ".xlsx", is_pooled=is_pooled)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        table = st.selectbox("Table", list(TABLES), list(TABLES).index("pros_cons"), get_table_title, width=260)
        show_download_button(scope, "CSV", ".csv", table, is_pooled=is_pooled)
        show_download_button(scope, "Parquet", ".parquet", table, is_pooled=is_pooled)
