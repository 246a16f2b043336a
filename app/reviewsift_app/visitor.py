"""Identifies the owner of the session's analyses: the local user, or one visitor of a shared server."""

from typing import NoReturn

import streamlit as st

from reviewsift.jobs.job_store import JobStore
from reviewsift.server_settings import ServerSettings
from reviewsift_app.components.text import show_heading
from reviewsift_app.middleware import get_visitor_id

_STORAGE_DESCRIPTIONS = {
    "token": "on this machine",
    "cookie": "on this server, where only this browser and the server's operator can open them",
    "sign-in": "on this server, where only you and the server's operator can open them",
}


def is_shared() -> bool:
    return ServerSettings.from_environment().access_mode != "token"


def describe_storage() -> str:
    return _STORAGE_DESCRIPTIONS[ServerSettings.from_environment().access_mode]


def get_job_store() -> JobStore:
    return JobStore(st.session_state["owner"])


def identify_visitor() -> None:
    """Set the session's owner, or stop the script if there is none."""
    match ServerSettings.from_environment().access_mode:
        case "sign-in":
            if not st.user.get("is_logged_in"):
                show_heading("Sign in to reviewsift")
                st.button("Sign in", type="primary", on_click=st.login)
                st.stop()
            st.session_state["owner"] = f"user {st.user['iss']} {st.user['sub']}"
            st.sidebar.button("Sign out", type="tertiary", on_click=st.logout)
        case "cookie":
            if not (visitor_id := get_visitor_id(st.context.cookies)):
                _stop_with_error("reviewsift needs a cookie to find your analyses. Allow cookies, and reload the page.")
            st.session_state["owner"] = visitor_id
        case "token":
            if st.get_option("server.address") != "127.0.0.1":  # started by `streamlit run`, without access control
                _stop_with_error("Start the dashboard with `reviewsift app`.")
            st.session_state["owner"] = ""


def _stop_with_error(message: str) -> NoReturn:
    st.error(message)
    st.stop()
