import polars as pl

from reviewsift.text.highlights import highlight_cells, highlight_sentences


def test_highlights_use_the_cell_of_each_mention():
    spans = {"start": 0, "sentence_start": 0, "end": 5, "sentence_end": 5, "opinion_start": None}
    mentions = [{"field": field, "sentiment": "neutral", "topic": "Noise", **spans} for field in ("cons", "pros")]
    reviews = pl.DataFrame(
        [{"title": "", "text": "Fine", "pros": "Quiet", "cons": "Noisy fan", "mentions": mentions, "hits": []}]
    )
    assert [piece["text"] for piece in highlight_sentences(reviews)["pieces"][0]] == ["Quiet", " … ", "Noisy"]
    pieces = highlight_cells(reviews)["cons_pieces"][0]
    assert [(piece["text"], piece["mark"]) for piece in pieces] == [("Noisy", "statement"), (" fan", None)]
