"""The search query language: words, quoted phrases, OR and -exclusions."""

import re
from typing import NamedTuple

from reviewsift.errors import UserError

MAX_QUERY_LENGTH = 500  # characters; it bounds the size of the compiled patterns

# A quote opens a phrase only at the start of a term, so the inch mark in 5" is not one.
_TERM = re.compile(r'(?P<minus>-)?(?:["“„«「](?P<phrase>[^"“”»」]*)["“”»」]?|(?P<word>\S+))')


class Term(NamedTuple):
    text: str  # a word, or consecutive words
    is_negated: bool = False


def parse_query(query: str) -> list[list[Term]]:
    """Return the query in conjunctive normal form: a review must match one term of every clause.

    OR binds tighter than the implicit AND. An unclosed quote runs to the end, and a dangling operator is ignored.
    """
    if len(query) > MAX_QUERY_LENGTH:
        raise UserError(f"The search has {len(query):,} characters. Shorten it to at most {MAX_QUERY_LENGTH}.")
    matches = list(_TERM.finditer(query))
    clauses: list[list[Term]] = []
    follows_or = False
    for match in matches:
        if len(matches) > 1 and match[0].lower() in ("or", "and", "-"):
            follows_or = match[0].lower() == "or"
        elif text := (match["word"] or match["phrase"]).strip():
            if not (follows_or and clauses):
                clauses.append([])
            clauses[-1].append(Term(text, bool(match["minus"])))
            follows_or = False
    return clauses


def has_required_term(query: str) -> bool:
    """Return whether a text must contain something to match `query`. "-door" matches even an empty text."""
    return any(not any(term.is_negated for term in clause) for clause in parse_query(query))
