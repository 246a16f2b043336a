"""Write the lexicon of problem names, from the model-labelled gists in a file from build_training_data.py."""

import gzip
import json
import re
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from reviewsift.problems.lexicon import DEFAULT_COPY_RATE, LEXICON_PATH
from reviewsift.problems.words import extract_content_words, extract_stems, extract_supported_stems, is_vague

MIN_SUBJECTS = 4  # of a predicate
MIN_COMPLAINT_SHARE = 0.6  # of the clauses with a word, for it to state a fault
MIN_SHORT_FREQUENCY = 3  # of a gist with one content word, which is otherwise too ambiguous
PRIOR_COUNT = 3  # the weight of the default in a smoothed rate
UNCHECKED_GIST = re.compile(
    r"\b(?:extra|size|x)[ -](?:small|large)\b|^(?:awkward|faulty|unsafe|unattractive|causes a|gets a?) \w+$"
    r"|\b(?:bit|can|did|little|very)\b|\bgets? \w+ed$| awkward$"
)
VERB = re.compile(r"\b(\w+[^su\W]s) (?:\w+ly|off|out|up|down|apart|often|working|when|loose|over|open)\b")


class Example(NamedTuple):
    clause: str
    sentence: str
    attribute: str
    gist: str


def read_reviews(description: str | None) -> list[dict[str, Any]]:
    """Read the file that the command line names."""
    parser = ArgumentParser(description=description)
    parser.add_argument("labels", type=Path, help="all.jsonl")
    return [*map(json.loads, parser.parse_args().labels.read_text(encoding="utf-8").splitlines())]


def list_examples(reviews: Sequence[dict[str, Any]]) -> list[Example]:
    return [*dict.fromkeys(example for review in reviews for example in _extract_examples(review))]


def _extract_examples(review: dict[str, Any]) -> Iterator[Example]:
    text = review["text"]
    for clause in review.get("clauses", []):
        for label in (label for label in clause["labels"] if label.get("gist")):
            start, end = clause["start"], clause["end"]
            bounds = [0, *(match.end() for match in re.finditer(r"[.!?]+\s|\n", text)), len(text)]
            sentence = text[max(b for b in bounds if b <= start) : min(b for b in bounds if b >= end)]
            yield Example(text[start:end], sentence, label["attribute"], label["gist"])


def is_name(gist: str) -> bool:
    """Reject a gist whose meaning rests on function words, which are not checked: "hard to keep on"."""
    words = gist.split()
    ends_unchecked = not extract_content_words(" ".join(words[-2:])) or words[-1] == "nothing"
    if UNCHECKED_GIST.search(gist):
        return False
    return 2 <= len(words) <= 6 and not (is_vague(gist) or ends_unchecked or words[-2:] == ["is", "off"])


def list_predicates(gists: list[str]) -> list[str]:
    """Return what several gists say after their first word."""
    verbs = {"is", "does", "gets", "keeps", *(match[1] for gist in gists if (match := VERB.search(gist)))}
    verbs -= {"clothes", "instructions", "photos", "pieces", "rules"}
    counts = Counter(gist.partition(" ")[2] for gist in gists if not gist.endswith((" it", " them")))
    openers = {"missing", "too", "not", "hard", "will", *verbs}
    return [
        text
        for text, count in counts.items()
        if count >= MIN_SUBJECTS and text.split()[0] in openers and not is_vague(text)
    ]


def compute_copy_rates(examples: Sequence[Example]) -> dict[str, float]:
    """Return, for each stem, the smoothed share of the gists with it whose sentence supports it."""
    uses, copies = Counter[str](), Counter[str]()
    for example in examples:
        uses.update(stems := extract_stems(example.gist))
        copies.update(stems & extract_supported_stems(example.sentence))
    prior = PRIOR_COUNT * DEFAULT_COPY_RATE
    return {stem: round((copies[stem] + prior) / (uses[stem] + PRIOR_COUNT), 2) for stem in sorted(uses)}


def find_fault_stems(reviews: Sequence[dict[str, Any]]) -> set[str]:
    """Return the stems that mostly occur in complaints: "crack", but not "press"."""
    uses, complaints = Counter[str](), Counter[str]()
    for review in reviews:
        for clause in review.get("clauses", []):
            uses.update(stems := extract_stems(review["text"][clause["start"] : clause["end"]]))
            complaints.update(stems if any(label["sentiment"] == "negative" for label in clause["labels"]) else ())
    return {stem for stem, count in complaints.items() if count >= MIN_COMPLAINT_SHARE * uses[stem]}


def main() -> None:
    examples = list_examples(reviews := read_reviews(__doc__))
    frequencies = Counter(example.gist for example in examples)
    fault_stems = find_fault_stems(reviews)
    gists = [gist for gist in sorted(frequencies) if is_name(gist) and not fault_stems.isdisjoint(extract_stems(gist))]
    gists = [gist for gist in gists if len(extract_content_words(gist)) > 1 or frequencies[gist] >= MIN_SHORT_FREQUENCY]
    lexicon = {
        "gists": [(gist, sorted(extract_stems(gist)), frequencies[gist]) for gist in gists],
        "predicates": [text for text in list_predicates(gists) if not fault_stems.isdisjoint(extract_stems(text))],
        "copy_rates": compute_copy_rates(examples),
    }
    (Path(__file__).parents[1] / LEXICON_PATH).write_bytes(gzip.compress(json.dumps(lexicon).encode(), mtime=0))


if __name__ == "__main__":
    main()
