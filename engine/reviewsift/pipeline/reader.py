"""A loaded model, for programs that take reviews one at a time."""

from pathlib import Path

import polars as pl

from reviewsift.core.languages import ENGLISH
from reviewsift.core.types import Device, Languages, SpanStyle
from reviewsift.errors import UserError
from reviewsift.ingestion.language import detect_languages
from reviewsift.ingestion.values import convert_cell_to_text
from reviewsift.models.language_support import list_inaccurate_languages
from reviewsift.models.runtime.devices import resolve_device
from reviewsift.pipeline.factory import create_extractor
from reviewsift.settings import ExtractSettings, ReadSettings

_COLUMNS = """start end aspect aspect_start aspect_end opinion opinion_start opinion_end sentiment confidence
    attribute flags"""


class Reader:
    """Call it with one review's text. It stores nothing, and threads may share it."""

    def __init__(
        self,
        model: str | Path = "fast",
        *,
        spans: SpanStyle = "phrase",
        device: Device = "auto",
        languages: Languages = "english",
    ) -> None:
        self._reads_all_languages = ReadSettings(languages=languages).languages == "all"
        settings = ExtractSettings(str(model), spans, device=device, cache=False)
        self._extractor = create_extractor(settings, resolve_device(device))
        self("Load the model.")  # so that the first review has no extra latency
        if self._reads_all_languages:
            self("Cargar el modelo para los demás idiomas.")

    def __call__(self, text: str, category: str = "") -> pl.DataFrame:
        """Return the mentions in `text`. They have no topics, which `analyze` derives from many reviews.

        A text in a language that `analyze` would skip as inaccurate has no mentions.
        """
        if not (isinstance(text, str) and isinstance(category, str)):
            raise UserError("A Reader takes one review and its category as strings. Give many to reviewsift.analyze.")
        review = {
            "row": 1,
            "product": "",
            "category": convert_cell_to_text(category),
            "language": ENGLISH,
            "title": "",
            "text": convert_cell_to_text(text),
        }
        if self._reads_all_languages:
            (review["language"],) = detect_languages([text], expects_others=True)
            if review["language"] in list_inaccurate_languages():
                review["text"] = ""
        mentions = self._extractor.extract(pl.DataFrame(review)).mentions
        return mentions.select(_COLUMNS.split())
