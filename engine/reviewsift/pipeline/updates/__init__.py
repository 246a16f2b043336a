"""Changes to an existing analysis: adding reviews, undoing that, regrouping and reanalyzing."""
