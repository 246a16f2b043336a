"""The script that Streamlit runs."""

import streamlit as st

from reviewsift.errors import UserError, report_missing_extra
from reviewsift.server_settings import ServerSettings
from reviewsift.settings import get_resource_path
from reviewsift_app import pages, state, visitor
from reviewsift_app.components.text import escape_markdown

icon = get_resource_path("assets/theme/icon.svg").read_text(encoding="utf-8")
st.set_page_config(page_title="reviewsift", page_icon=icon, layout="wide", initial_sidebar_state=250)
st.html(get_resource_path("assets/theme/dashboard.css"))
st.logo(icon)
page = st.navigation(pages.create_pages(), position="hidden")
visitor.identify_visitor()

# `reviewsift app FILE` has already started a job, and a new visit goes straight to it.
is_new_visit, st.session_state["visited"] = not st.session_state.get("visited"), True
first_job_id = ServerSettings.from_environment().first_job_id
if first_job_id and is_new_visit and not st.query_params and not page.url_path:
    state.open_analysis(first_job_id)
pages.show_navigation(page.title, with_analysis=state.get_current_job() is not None)
try:
    with report_missing_extra("This page"):
        page.run()
except UserError as error:
    st.error(escape_markdown(str(error)))
