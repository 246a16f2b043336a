"""Write the clause-labelled training files: our labels joined to the public text, and composed lists and scores."""

import gzip
import json
import random
from argparse import ArgumentParser
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from reviewsift.corpora.document import Document
from reviewsift.corpora.readers import detokenize
from reviewsift.corpora.splits import blank_sentences, collect_test_fingerprints

TRAINING_DATA = Path(__file__).parents[1] / "training_data"
COMPOSED_REVIEW_COUNT = 2400
SHORT_REVIEW_CHARACTERS = 110
REPLAY_REVIEW_COUNT = 2500  # for a short last step, so that the model does not forget the rest
HEADERS = [("Pros", "Cons")] * 6 + [("PROS", "CONS"), ("Pro", "Con"), ("The good", "The bad"), ("Likes", "Dislikes")]
FILLERS = ["None", "N/A", "Nothing", "nothing really", "None so far", "Can't think of any", "No comment", "na", "Nil"]
MARKS = {"positive": "👍 👌 😍 ❤️ 💯 ✅ 🔥 😊 🙌", "negative": "👎 👎 😡 😞 ❌ 🤮 💩 😠 🙄 😢"}

type Record = dict[str, Any]


class Item(NamedTuple):
    noun: str
    attribute: str
    praise: str
    complaint: str
    complaint_gist: str
    noun_gist: str


class Piece(NamedTuple):
    text: str
    labels: list[Record] | None = None  # None for a separator


def read_records(name: str) -> list[Record]:
    content = (TRAINING_DATA / name).read_bytes()
    return [json.loads(line) for line in (gzip.decompress(content) if name.endswith(".gz") else content).splitlines()]


def join_public_text(name: str, data_directory: Path) -> Iterator[Record]:
    read_lines = cache(lambda source: (data_directory / source).read_text(encoding="utf-8").split("\n"))
    for record in read_records(name):
        source = record.pop("source")
        words = read_lines(source)[record.pop("line") - 1].split("####")[source.startswith("unlabelled")]
        yield {"text": detokenize(words.split())[0], **record}


def create_label(item: Item, sentiment: str, *, has_predicate: bool) -> Record:
    gist = (item.complaint_gist if has_predicate else item.noun_gist) if sentiment == "negative" else ""
    return {"attribute": item.attribute, "sentiment": sentiment, "gist": gist}


def describe_item(item: Item, sentiment: str) -> str:
    return f"{item.noun} {item.praise if sentiment == 'positive' else item.complaint}"


def compose_pros_and_cons(items: list[Item], rng: random.Random) -> Iterator[Piece]:
    bullet, line_break = rng.choice(["", "", "", "- ", "* ", "• ", "-"]), rng.choice([". ", "\n"])
    sections = [*zip(rng.choice(HEADERS), ["positive", "negative"], [items[:3], items[3:6]], strict=True)]
    for header, sentiment, own in sections[:: rng.choice([1, 1, 1, -1])][: rng.choice([1, 2, 2, 2])]:
        entries = []
        for item in own[: rng.choice([0, 1, 1, 2, 2, 3])]:
            has_predicate = rng.random() < 0.25
            text = describe_item(item, sentiment) if has_predicate else item.noun
            text = rng.choice(["", "", "", "the "]) + text
            entries.append(Piece(text, [create_label(item, sentiment, has_predicate=has_predicate)]))
        entries = entries or [Piece(rng.choice(FILLERS), [])]
        if bullet:
            yield Piece(f"{header}:", [])
            for entry in entries:
                yield from (Piece("\n"), entry._replace(text=bullet + entry.text))
            yield Piece("\n")
        else:
            listed = rng.choice([", ", ", ", " and ", rng.choice([" & ", " / "])]).join(entry.text for entry in entries)
            yield Piece(f"{header}: {listed}", [label for entry in entries for label in entry.labels or []])
            yield Piece(line_break)


def compose_ratings(items: list[Item], rng: random.Random) -> Iterator[Piece]:
    separator, colon = rng.choice([". ", ". ", "\n"]), rng.choice([" ", " ", ": ", " - "])
    maximum, notation = (
        rng.choice([5, 10]),
        rng.choice(["{}/{}"] * 4 + ["{} out of {}", "{}/{} stars", "emoji", "emoji"]),
    )
    for item in items[: rng.randint(1, 4)]:
        score = rng.randint(0 if maximum == 10 else 1, maximum)
        sentiment = "negative" if score <= 0.4 * maximum else "positive" if score > 0.6 * maximum else "neutral"
        rating = notation.format(score, maximum)
        if notation == "emoji":
            sentiment = rng.choice([*MARKS])
            rating = rng.choice(MARKS[sentiment].split())
        yield Piece(item.noun.capitalize() + colon + rating, [create_label(item, sentiment, has_predicate=False)])
        yield Piece("\n" if notation == "emoji" else separator)


def compose_enumeration(items: list[Item], rng: random.Random) -> Iterator[Piece]:
    judged = [(item, rng.choice(["positive", "negative"])) for item in items[: rng.randint(2, 5)]]
    article = rng.choice(["the ", "the ", ""])
    *first, last = (article + describe_item(item, sentiment) for item, sentiment in judged)
    text = ", ".join(first) + rng.choice([" and ", ", and ", ", "]) + last + "."
    yield Piece(text[0].upper() + text[1:], [create_label(*pair, has_predicate=True) for pair in judged])


def compose_reviews(rng: random.Random) -> Iterator[Record]:
    banks = read_records("phrase_banks.jsonl")
    for bank in rng.choices(banks, k=COMPOSED_REVIEW_COUNT):
        compose = rng.choice([compose_pros_and_cons, compose_pros_and_cons, compose_ratings, compose_enumeration])
        text, clauses = "", []
        for piece in compose([Item(*item) for item in rng.sample(bank["items"], len(bank["items"]))], rng):
            if piece.labels is not None:
                clauses.append({"start": len(text), "end": len(text) + len(piece.text), "labels": piece.labels})
            text += piece.text
        yield {"text": text.rstrip(), "category": bank["category"], "clauses": clauses}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path, help="holds labelled/ and unlabelled/")
    parser.add_argument("output_directory", type=Path)
    options = parser.parse_args()
    public = [*join_public_text("public_labels.jsonl.gz", options.data_directory)]
    written = read_records("written.jsonl.gz")
    first_stage = [record for record in written if record.pop("stage", 1) == 1]
    composed = [*compose_reviews(random.Random(1)), *read_records("written_triplets.jsonl")]
    short = [record for record in written if len(record["text"]) <= SHORT_REVIEW_CHARACTERS]
    files = {
        "first.jsonl": public + first_stage + composed,
        "all.jsonl": public + written + composed,
        "short.jsonl": [*short, *compose_reviews(random.Random(2))],  # oversamples the rare kinds of sentence
        "uncertain.jsonl": [*join_public_text("uncertain_labels.jsonl.gz", options.data_directory)],
        "mixed.jsonl": [*join_public_text("mixed_labels.jsonl.gz", options.data_directory)],
        "failures.jsonl": read_records("written_failures.jsonl.gz"),
        "parts.jsonl": read_records("written_parts.jsonl.gz"),
        "languages.jsonl": read_records("written_languages.jsonl.gz"),
        "replay.jsonl": random.Random(3).sample(public + written + composed, REPLAY_REVIEW_COUNT),
    }
    test_sentences = collect_test_fingerprints(options.data_directory / "labelled")
    remove_test_sentences = cache(lambda text: blank_sentences(Document(text), test_sentences).text)
    options.output_directory.mkdir(parents=True, exist_ok=True)
    for name, records in files.items():
        filtered = (record | {"text": remove_test_sentences(record["text"])} for record in records)
        lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in filtered if record["text"].strip())
        (options.output_directory / name).write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
