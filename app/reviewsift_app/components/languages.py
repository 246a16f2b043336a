"""Offers to include the reviews in other languages, before an analysis or an addition starts."""

from collections import Counter
from math import ceil

import polars as pl
import streamlit as st

from reviewsift.core.languages import DOWNLOAD_SIZE, ENGLISH, LANGUAGE_NAMES
from reviewsift.core.types import TEXT_FIELDS, Role
from reviewsift.export.html import format_count
from reviewsift.ingestion.language import detect_languages
from reviewsift.ingestion.raw_table import RawTable

MAX_SAMPLE_ROWS = 3000  # of each file
_MAX_NAMED_LANGUAGES = 3


def count_other_languages(table: RawTable, columns: dict[Role, str]) -> Counter[str]:
    """Estimate the number of rows in each language but English, from rows at equal intervals."""
    step = max(ceil(table.cells.height / MAX_SAMPLE_ROWS), 1)
    cells = [table.cells[columns[field]].gather_every(step) for field in TEXT_FIELDS if columns.get(field)]
    texts = pl.select(pl.concat_str(cells, separator=" ", ignore_nulls=True)).to_series().to_list()
    counts = Counter(code for code in detect_languages(texts) if code != ENGLISH)
    return Counter({code: count * step for code, count in counts.items()})


def offer_all_languages(counts: Counter[str], *, is_sampled: bool, verb: str) -> bool:
    """Return whether the button was pressed. A sample can miss a language, so a large file always gets the button."""
    if not (counts or is_sampled):
        return False
    label = f"{verb} all languages ({DOWNLOAD_SIZE} download, once)"
    if not counts:
        return st.button(label, type="tertiary", icon=":material/translate:")
    names = [LANGUAGE_NAMES[code] for code, _ in counts.most_common(_MAX_NAMED_LANGUAGES)]
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**Not in English: about {format_count(counts.total(), 'review')}** "
            f"({', '.join(names)}{' and others' * (len(counts) > len(names))}). By default these are skipped."
        )
        return st.button(label, icon=":material/translate:")
