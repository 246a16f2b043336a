"""Turns a GloVe file into a base model that has an embedding table and no layers, so that it loads like any other."""

from itertools import islice
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import BertConfig, BertModel
from transformers.utils import logging

from reviewsift.core.files import compute_file_digest
from reviewsift.errors import UserError

MAX_WORDS = 400_000  # the most frequent come first
_SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]


def create_glove_base(file: Path, parent: Path) -> str:
    """Write the base model under `parent`, and return its directory."""
    try:
        directory = parent.absolute() / f"{file.stem}-{compute_file_digest(file)[:8]}"
        if not (directory / "tokenizer.json").exists():
            _write_base(_read_vectors(file), directory)
    except OSError as error:
        raise UserError(f"Could not convert {file}: {error.strerror}. Check the path and the free space.") from error
    return str(directory)


def _read_vectors(file: Path) -> dict[str, np.ndarray]:
    vectors: dict[str, np.ndarray] = {}
    width = 0
    try:
        with file.open(encoding="utf-8-sig") as lines:
            for line in islice(filter(str.strip, lines), MAX_WORDS):
                width = width or len(line.split()) - 1
                word, *numbers = line.rstrip().rsplit(" ", width)  # a few of GloVe's words hold spaces
                vectors.setdefault(word.lower(), np.array(numbers, np.float32).reshape(width))
    except ValueError:
        width = 0
    if width < 2:
        raise UserError(f"{file} is not a GloVe file. Each line must be a word and its numbers, with spaces between.")
    return dict.fromkeys(_SPECIAL, np.zeros(width, np.float32)) | vectors


def _write_base(vectors: dict[str, np.ndarray], directory: Path) -> None:
    table = torch.as_tensor(np.stack([*vectors.values()]))
    config = BertConfig(vocab_size=len(table), hidden_size=table.shape[1], num_hidden_layers=0, num_attention_heads=1)
    model = BertModel(config)
    model.embeddings.word_embeddings.weight.data = table
    logging.disable_progress_bar()
    model.save_pretrained(directory)
    tokenizer = Tokenizer(models.WordLevel({word: i for i, word in enumerate(vectors)}, "[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(*((name, _SPECIAL.index(name)) for name in ("[SEP]", "[CLS]")))
    tokenizer.save(str(directory / "tokenizer.json"))
