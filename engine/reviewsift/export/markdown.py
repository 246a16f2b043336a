"""Markdown escaping, for the digest and for the dashboard's labels."""

import re

_SEPARATORS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")  # white space and control characters
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Renderers find links, emoji codes and arrows after unescaping, so an invisible joiner breaks those up too.
_AUTOLINK_BOUNDARY = re.compile(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?=@)|(?<=[-<>~])(?=[->=])", re.IGNORECASE)


def escape_markdown(text: str) -> str:
    """Return `text` on one line, escaped so that it renders literally."""
    return _PUNCTUATION.sub(r"\\\g<0>", _AUTOLINK_BOUNDARY.sub("\u2060", _SEPARATORS.sub(" ", text).strip()))
