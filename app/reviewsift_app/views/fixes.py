"""What to fix: the whole ranking of problems, and the rating impact of each complaint."""

import polars as pl
import streamlit as st

from reviewsift.export.html import format_count
from reviewsift.insights.rating_impact import MIN_COMPLAINTS
from reviewsift_app import url
from reviewsift_app.charts.impact import build_impact_chart
from reviewsift_app.charts.style import PointLink, show_plotly
from reviewsift_app.components import markup
from reviewsift_app.components.count_by import choose_count_by
from reviewsift_app.components.filters import STARS
from reviewsift_app.components.findings import get_pooled, show_incident_banner
from reviewsift_app.components.frame import open_page, require_column
from reviewsift_app.components.pagination import paginate
from reviewsift_app.components.product_details import show_problems
from reviewsift_app.components.scope import choose_scope
from reviewsift_app.components.text import show_section

PAGE_SIZE = 10
MAX_COMPLAINTS = 12

session = open_page("Which fix matters most?")
scope = choose_scope(session)
show_incident_banner(session, scope, with_quotes=False)
pooled = get_pooled(scope.analysis)
if pooled.problem_counts.height:
    page = paginate(pooled.problem_counts.height, PAGE_SIZE)
    with page.container:
        show_problems(session, scope, page.select_rows(pooled.problem_counts), page_number=page.number)

show_section(
    "Complaints and the rating",
    "The gap is how many stars lower a review is when it makes the complaint, for the same product and the same "
    "other complaints. It is an association: a fix may win back more or less.",
)
require_column(session, "rating")
count_by = choose_count_by(session, "problem")
impact = scope.analysis.rating_impact(count_by=count_by).rename({count_by: "name"})
ranked_names = (
    pooled.problem_counts["problem"] if count_by == "problem" else impact.sort(-pl.col("complaints"), "name")["name"]
)
estimated = (
    ranked_names.to_frame("name").join(impact, on="name", maintain_order="left").drop_nulls("gap").head(MAX_COMPLAINTS)
)
if len(session.filters.get("stars", STARS)) < len(STARS):
    st.info("A gap in stars cannot be measured among reviews that were chosen by their stars. Clear that filter.")
elif estimated.is_empty():
    markup.show_empty_state(
        f"A gap needs {MIN_COMPLAINTS} rated reviews that make a complaint and others that do not. "
        f"{scope.name} has too few"
    )
else:
    link: url.Params = {"side": "negative", "in_stars": STARS, **scope.link_params}  # rated reviews only
    markup.show_template("impact", rows=estimated.to_dicts(), count_by=count_by, link=link)
    links = [
        PointLink(f"{name}: {format_count(count, 'complaint')}", {**link, count_by: name})
        for name, count in estimated.select("name", "complaints").rows()
    ]
    with st.container(key="wide-only"):  # the labels need the width, and the table has the same figures
        show_plotly(build_impact_chart(estimated), "impact", links)

show_section("Hidden in good reviews", "Complaints in four- and five-star reviews, which the rating does not show.")
hidden = impact.filter(pl.col("in_high_ratings") > 0).sort("in_high_ratings", descending=True, maintain_order=True)
markup.show_template("hidden", rows=hidden.head(8).to_dicts(), count_by=count_by, link=scope.link_params)
