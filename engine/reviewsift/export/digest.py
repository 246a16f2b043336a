"""The digest: `Analysis.changes` in sentences, which the terminal, the files, the pages and the brief share."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from typing import Any

from reviewsift.analysis import Analysis
from reviewsift.core.validation import parse_date
from reviewsift.export.html import format_count, format_percent
from reviewsift.insights.changes import CHANGE_LABELS, UNCHANGED
from reviewsift.insights.flags import NO_CLAUSE_LABELS_NOTE, describe_incident_count

_COUNTED_NOUNS = {
    "new_problem": ("new problem", ""),
    "problem_rose": ("problem", " rose"),
    "rating_fell": ("rating", " fell"),
    "new_product": ("new product", ""),
    "problem_fell": ("problem", " fell"),
    "rating_rose": ("rating", " rose"),
}


@dataclass(frozen=True)
class Finding:
    row: dict[str, Any]  # of `Analysis.changes`

    @property
    def label(self) -> str:
        return CHANGE_LABELS[self.row["change"]]

    @property
    def quote(self) -> str:
        return self.row["quote"] or ""

    @property
    def subject(self) -> str:
        """The problem or topic, if there is one."""
        return self.row["problem"] or self.row["topic"] or ""

    @property
    def shares(self) -> str:
        """Of a problem that changed."""
        new, earlier = (
            _format_share(self.row[f"{side}complaints"], self.row[f"{side}reviews"]) for side in ("", "earlier_")
        )
        return f"{new} of new reviews, against {earlier} before"

    @property
    def text(self) -> str:
        row = self.row
        if row["change"] == "incident":
            return f"review {row['review_id']}" + (f" of {row['date']}" if row["date"] else "")
        if row["change"] == "new_product":
            top_problem = f"; most reported: {row['problem']} ({row['complaints']:,})" if row["problem"] else ""
            return format_count(row["reviews"], "review") + top_problem
        if self.subject:
            return f"{self.subject}, in {self.shares}"
        return f"by {abs(row['rating_change']):.2f} stars"


@dataclass(frozen=True)
class ProductDigest:
    rows: list[dict[str, Any]]

    @property
    def product(self) -> str:
        return str(self.rows[0]["product"])

    @property
    def findings(self) -> list[Finding]:
        return [Finding(row) for row in self.rows if row["change"] not in UNCHANGED]

    @property
    def verdict(self) -> str:
        """Why no problem or rating is listed as changed. It is empty if one is."""
        return next((f"{CHANGE_LABELS[row['change']]}." for row in self.rows if row["change"] in UNCHANGED), "")

    @property
    def summary(self) -> str:
        row = self.rows[0]
        new, earlier = format_count(row["reviews"], "new review"), f"{row['earlier_reviews']:,} earlier"
        sides = [(new, row["rating"]), *([(earlier, row["earlier_rating"])] if row["earlier_reviews"] else [])]
        counts = "; ".join(count if rating is None else f"{count}, rated {rating:.1f}" for count, rating in sides)
        return f"{counts}. {self.verdict}".strip()


@dataclass(frozen=True)
class Digest:
    source: str
    since: date | None  # None for the last addition
    baseline: str  # a sentence that says what is compared
    notes: list[str]
    products: list[ProductDigest]

    @property
    def headline(self) -> str:
        if not self.products:
            return "There are no new reviews."
        counts = Counter(row["change"] for product in self.products for row in product.rows)
        parts = [describe_incident_count(counts["incident"])] if counts["incident"] else []
        parts += (format_count(counts[key], noun) + verb for key, (noun, verb) in _COUNTED_NOUNS.items() if counts[key])
        untested_count = counts["too_few_new"] + counts["too_few_earlier"]
        if not parts and untested_count == len(self.products):
            return f"{CHANGE_LABELS['too_few_new' if counts['too_few_new'] else 'too_few_earlier']}."
        untested = f" Too few reviews to tell for {format_count(untested_count, 'product')}." if untested_count else ""
        return f"{', '.join(parts) or CHANGE_LABELS['no_change']}.{untested}"

    def list_highlights(self, limit: int) -> list[Finding]:
        """Return the first finding of each kind for each product, the most urgent first."""
        firsts: dict[tuple[str, str], Finding] = {}
        for product in self.products:
            for finding in product.findings:
                firsts.setdefault((product.product, finding.row["change"]), finding)
        kinds = list(CHANGE_LABELS)
        return sorted(firsts.values(), key=lambda finding: kinds.index(finding.row["change"]))[:limit]


def build_digest(analysis: Analysis, since: date | str | None = None) -> Digest:
    summary, since = analysis.summary, None if since is None else parse_date("since", since)
    notes = [] if summary.has_clause_labels else [NO_CLAUSE_LABELS_NOTE]
    if summary.filters:
        notes.append(f"Only reviews with {'; '.join(summary.filters)}.")
    if since:
        baseline = f"Reviews from {since} on, against those before."
        if undated_count := analysis.reviews["date"].null_count():
            notes.append(f"Left out: {format_count(undated_count, 'review')} without a date.")
    elif summary.additions:
        addition = summary.additions[-1]
        baseline = f"Reviews added from {addition['source']} on {addition['created'][:10]}, against those before."
    else:
        baseline = "Nothing has been added to this analysis. Add reviews, or compare from a date."
    tables = analysis.changes(since).partition_by("product")
    return Digest(summary.source, since, baseline, notes, [ProductDigest(table.to_dicts()) for table in tables])


def _format_share(count: int, total: int) -> str:
    return f"{format_percent(count / total)} ({count:,} of {total:,})"
