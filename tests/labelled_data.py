"""Tiny labelled files in the public formats and in ours."""

import json

REVIEWS = [
    "The lid is bad . So loud !####[([1], [3], 'NEG'), ([-1], [5, 6], 'NEG')]####Home_Goods",
    "I don 't like the cord . Great price .####[([5], [1, 3], 'NEG'), ([8], [7], 'POS')]####Home_Goods",
    "The cord is good .####[([1], [3], 'POS')]####Home_Goods",
]


def format_aspect_line(words, aspect, opinion):
    term = {"start": aspect, "end": aspect + 1}
    pair = {"aspect_term": term, "opinion_term": {"start": opinion, "end": opinion + 1}, "polarity": "positive"}
    return json.dumps({"words": words.split(), "polarity": "conflict", "aspect_term": term, "opinions": [pair]})


def write_public_sets(directory):
    files = {
        "dmaste/home/train.txt": REVIEWS,
        "dmaste/home/dev.txt": ["The lid is good .####[([1], [3], 'POS')]####Home_Goods"],
        "dmaste/toy/dev.txt": ["GREAT PRICE !####[([1], [0], 'POS')]####Toys"],
        "asote-v2/rest14/train.txt": [format_aspect_line("good soup .", 1, 0), format_aspect_line("great tea .", 1, 0)],
        "asote-v2/rest14/dev.txt": [format_aspect_line("great soup .", 1, 0)],
        "asote-v2/rest14/test.txt": [format_aspect_line("Great tea", 1, 0)],
        "dynasent/a-dev.jsonl": [json.dumps({"sentence": "The soup is bad.", "gold_label": "negative"})],
    }
    for name, lines in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text("\n".join(lines))
    return directory


def write_labels(path, *records):
    path.write_text("\n".join(map(json.dumps, records)), encoding="utf-8-sig")
    return path


def create_mention(aspect, opinion, sentiment):
    return {"aspect": aspect, "opinion": opinion, "sentiment": sentiment}
