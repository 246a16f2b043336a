"""Throughput of the baseline systems in reviews per second, excluding model loading."""

import numpy as np
import polars as pl
import torch

import reviewsift
from reviewsift.core.types import MINILM, SENTIMENTS
from reviewsift.models.hub import get_base_model_directory, load_encoder
from reviewsift.models.tokenizer import load_tokenizer, pad_arrays
from reviewsift.papers.rules import SPACY_MODEL
from reviewsift.text.sentences import split_sentences
from timing import measure_seconds

BATCH_SIZE = 32


def list_sentences(reviews: pl.DataFrame) -> list[str]:
    return [sentence.text for text in reviews["text"] for sentence in split_sentences(text)]


def measure_papers_throughput(reviews: pl.DataFrame) -> float:
    """BERT-base once per sentence and once per aspect, and RoBERTa-base per sentence. Their heads are not counted."""
    mentions, sentences = reviewsift.analyze(reviews, cache=False).mentions, list_sentences(reviews)
    aspects = mentions.drop_nulls("aspect").unique(["row", "aspect_start"])["quote"].to_list()
    elapsed = _time_encoder("google-bert/bert-base-uncased", sentences + aspects)
    return reviews.height / (elapsed + _time_encoder("FacebookAI/roberta-base", sentences))


def measure_setfit_throughput(reviews: pl.DataFrame) -> float:
    """SetFit ABSA with MiniLM. Its heads are fitted to our aspects, so that about as many reach its second model."""
    from setfit import AbsaModel

    model, sentences = AbsaModel.from_pretrained(MINILM, MINILM, spacy_model=SPACY_MODEL), list_sentences(reviews)
    ours = set(reviewsift.analyze(reviews, cache=False).mentions["aspect_words"])
    parsed, candidates = model.aspect_extractor(sentences[:200])
    texts = list(model.aspect_model.prepend_aspects(parsed, candidates))
    is_aspect = [sentence[span].text in ours for sentence, own in zip(parsed, candidates, strict=True) for span in own]
    model.aspect_model.fit(texts, list(map(int, is_aspect)), num_epochs=1)
    model.polarity_model.fit(texts[:3], SENTIMENTS, num_epochs=1)
    return reviews.height / measure_seconds(lambda: model.predict(sentences))


def _time_encoder(name: str, texts: list[str]) -> float:
    """Time one forward pass in torch, in batches sorted by length."""
    encodings = load_tokenizer(get_base_model_directory(name)).encode_batch(texts)
    encoder, token_ids = load_encoder(name), sorted((encoding.ids for encoding in encodings), key=len)
    batches = [
        [np.array(ids) for ids in token_ids[start : start + BATCH_SIZE]] for start in range(0, len(texts), BATCH_SIZE)
    ]
    inputs = [
        (torch.as_tensor(pad_arrays(batch)), torch.as_tensor(pad_arrays([ids * 0 + 1 for ids in batch])))
        for batch in batches
    ]
    with torch.inference_mode():
        encoder(*inputs[0])
        return measure_seconds(lambda: [encoder(*batch) for batch in inputs])
