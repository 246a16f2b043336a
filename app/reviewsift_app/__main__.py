"""The server process that `reviewsift app` starts."""

import sys
from contextlib import suppress
from importlib import import_module

from streamlit import net_util

from reviewsift.server_settings import ServerSettings
from reviewsift_app.server import run_server

if not (settings := ServerSettings.from_environment()).streamlit_options:
    sys.exit("Start the dashboard with `reviewsift app`.")
# Preloaded, so that no page waits for these imports.
for name in ("reviewsift.export.report", "scipy.stats", "sklearn.manifold", "pandas", "altair", "plotly.graph_objects"):
    import_module(name)
# On every cross-origin connection, Streamlit would ask a web service for this machine's public address.
net_util.get_external_ip = lambda: None  # type: ignore[assignment]
with suppress(KeyboardInterrupt):
    run_server(settings)
