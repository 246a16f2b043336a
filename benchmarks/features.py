"""Time each query and brief through the API, and then the dashboard, on a saved analysis."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import reviewsift
from pages import print_timing, time_dashboard
from reviewsift.export.report import BRIEF_FORMATS, render_report
from timing import measure_seconds


def render_largest(analysis: reviewsift.Analysis, column: str, extension: str) -> bytes:
    """Render the brief of the most reviewed product, or of its category."""
    return render_report(analysis.where(**{column: analysis.products[column][0]}), extension)


QUERIES: dict[str, Callable[[reviewsift.Analysis], object]] = {
    "overview": lambda analysis: analysis.overview,
    "problems": lambda analysis: analysis.problems(),
    "pros_cons": lambda analysis: analysis.pros_cons(),
    "rating_impact": lambda analysis: analysis.rating_impact(),
    "trends": lambda analysis: analysis.trends(),
    "compare": lambda analysis: analysis.compare(),
    "find_reviews": lambda analysis: analysis.find_reviews("rust or mold"),
    **{f"a product's {key} brief": partial(render_largest, column="product", extension=key) for key in BRIEF_FORMATS},
    "a category's .pdf brief": partial(render_largest, column="category", extension=".pdf"),
    **{f"the whole file's {name} brief": partial(render_report, extension=name) for name in BRIEF_FORMATS},
}


def time_queries(analysis_directory: Path) -> None:
    print_timing("API, load", measure_seconds(partial(reviewsift.load, analysis_directory)))
    analysis = reviewsift.load(analysis_directory)
    for name, query in QUERIES.items():  # on a copy, so that nothing is cached
        print_timing(f"API, {name}", measure_seconds(partial(query, replace(analysis))))
    print(f"{analysis}, {analysis.products.height:,} products")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("analysis_directory", type=Path, help="a large analysis, such as one from replicate.py")
    directory = parser.parse_args().analysis_directory
    time_queries(directory)
    time_dashboard(directory)


if __name__ == "__main__":
    main()
