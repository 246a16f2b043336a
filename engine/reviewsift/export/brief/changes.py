"""The brief's section on the last addition. A page may go to a supplier, so it names no file."""

from datetime import datetime

from reviewsift.analysis import Analysis
from reviewsift.export.brief.page import Entry, Section
from reviewsift.export.brief.sections import MAX_ENTRIES, build_alert_lists, format_problem
from reviewsift.export.digest import Finding, build_digest
from reviewsift.export.html import format_day
from reviewsift.insights.flags import describe_incident_count


def build_change_lists(analysis: Analysis) -> dict[str, Section]:
    """Return each product's changes followed by its other alerts, or without new reviews, only its alerts."""
    sections = build_alert_lists(analysis)
    if not analysis.summary.additions:
        return sections
    day = format_day(datetime.fromisoformat(analysis.summary.additions[-1]["created"]).date())
    for product in build_digest(analysis).products:
        findings = [finding for finding in product.findings if finding.row["change"] != "incident"]
        entries = {entry.name: entry for entry in map(_describe_finding, findings)}
        for alert in sections[product.product].entries if product.product in sections else ():
            entries.setdefault(alert.name, alert)
        note = f"Added on {day}: {product.summary}"
        if incident_count := len(product.findings) - len(findings):
            note += f" Of the new ones, {describe_incident_count(incident_count)}."
        sections[product.product] = Section("What changed", [*entries.values()][:MAX_ENTRIES], "accent", note)
    return sections


def _describe_finding(finding: Finding) -> Entry:
    if finding.row["change"] == "new_product":
        return Entry(finding.label)
    if finding.subject:
        return Entry(format_problem(finding.subject), finding.shares, badge=finding.label)
    return Entry(finding.label, finding.text)
