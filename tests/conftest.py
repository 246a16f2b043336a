import errno
import os
from datetime import date, timedelta

import pytest
import torch
from hypothesis import settings
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import BertConfig, BertModel

import reviewsift
from helpers import KETTLE, write_csv

# OpenMP's threads spin at every barrier, so parallel test processes slow each other's small tensor operations.
os.environ["OMP_NUM_THREADS"] = "1"  # for subprocesses
torch.set_num_threads(1)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("REVIEWSIFT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def lock_file(monkeypatch):
    """Make renames from or to a path fail, as on Windows while another process has the file open."""
    monkeypatch.setattr("reviewsift.core.files.RETRY_DELAYS_SECONDS", [0] * 5)
    replace = os.replace

    def lock_file(path, failure_count=1000):
        failures = iter(range(failure_count, 0, -1))

        def replace_unless_locked(source, destination):
            if str(path) in (str(source), str(destination)) and next(failures, 0):
                raise PermissionError(errno.EACCES, "Access is denied", str(source), None, str(destination))
            replace(source, destination)

        monkeypatch.setattr(os, "replace", replace_unless_locked)

    return lock_file


@pytest.fixture(scope="session")
def kettle_file(tmp_path_factory):
    rows = [[f"00{i}", "Kettle", text, "4", f"user{i}@example.com"] for i, text in enumerate([*KETTLE, " "])]
    rows.append(["toast", "Toaster", "The lever is flimsy.", "2", "toast@example.com"])
    header = ["review_id", "product", "text", "rating", "email"]
    return write_csv(tmp_path_factory.mktemp("kettle") / "kettle.csv", [header, *rows])


@pytest.fixture(scope="session")
def kettle(kettle_file):
    return reviewsift.analyze(kettle_file, cache=False)


@pytest.fixture(scope="session")
def shop_file(tmp_path_factory):
    """Two kettles and a pan over a year. The steel kettle's lid starts to fail in the last weeks."""
    rows = [["product", "category", "country", "verified", "rating", "date", "text"]]
    for day in range(120):
        when, country = date(2025, 1, 1) + timedelta(3 * day), ["UK", "US"][day % 2]
        steel = (1, "The lid is terrible.") if day >= 105 else (5, "The price is great.")
        glass = (4, "The handle is beautiful, but it is too loud.") if day % 3 else (5, "The handle is comfortable.")
        pan = (
            (5, "I received this product in exchange for my honest review. Nice color.")
            if day % 4
            else (3, "Bad cord.")
        )
        for product, category, review in [
            ("Steel", "Kettles", steel),
            ("Glass", "Kettles", glass),
            ("Pan", "Pans", pan),
        ]:
            rows.append([product, category, country, "YN"[day % 5 == 0], review[0], when, f"{review[1]} #{day}"])
    return write_csv(tmp_path_factory.mktemp("shop") / "shop.csv", rows)


@pytest.fixture(scope="session")
def shop(shop_file):
    return reviewsift.analyze(shop_file, compare_by=["country"], cache=False)


@pytest.fixture
def tiny_base(tmp_path):
    vocabulary = "[PAD] [UNK] [CLS] [SEP] the lid is bad so loud i do not like cord good great soup . ! # $ but nice"
    words = vocabulary.split()
    tokenizer = Tokenizer(models.WordLevel({word: i for i, word in enumerate(words)}, "[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(tmp_path / "base")
    tokenizer.save(str(tmp_path / "base/tokenizer.json"))
    return str(tmp_path / "base")
