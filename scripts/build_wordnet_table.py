"""Build assets/topics/wordnet_nouns.tsv.gz from Debian's wordnet-base.

Each line is an adjective, then the nouns of it, its synonyms and its antonyms: Tian and White's route from
an implicit aspect to an explicit one.
"""

import argparse
import gzip
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

MAX_SENSES = 3  # an adjective's most frequent; rarer ones lead to unrelated nouns
SIMILAR, ANTONYM, DERIVED, ATTRIBUTE = "&", "!", "+", "="
TABLE_PATH = Path(__file__).parents[1] / "assets/topics/wordnet_nouns.tsv.gz"


@dataclass(frozen=True)
class Synset:
    words: list[str]
    pointers: list[list[str]]  # symbol, offset, part of speech, and the source and target word numbers


def read_records(path: Path) -> Iterator[list[str]]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return (line.partition("|")[0].split() for line in lines if not line.startswith(" "))


def read_synsets(path: Path) -> dict[str, Synset]:
    synsets = {}
    for fields in read_records(path):
        words_end = 4 + 2 * int(fields[3], 16)
        pointers = [fields[words_end + 1 + 4 * i :][:4] for i in range(int(fields[words_end]))]
        synsets[fields[0]] = Synset([word.partition("(")[0].lower() for word in fields[4:words_end:2]], pointers)
    return synsets


def find_related_nouns(senses: list[str], adjectives: dict[str, Synset], nouns: dict[str, Synset]) -> set[str]:
    def follow_pointers(offsets: set[str], symbol: str) -> set[str]:
        return offsets | {to for offset in offsets for kind, to, *_ in adjectives[offset].pointers if kind == symbol}

    related = set()
    for offset in follow_pointers(follow_pointers(set(senses), SIMILAR), ANTONYM):
        for symbol, to, part_of_speech, numbers in adjectives[offset].pointers:
            if part_of_speech == "n" and symbol in (DERIVED, ATTRIBUTE):
                target = int(numbers[2:], 16)  # 0 when the pointer is to the whole synset
                related.update(nouns[to].words[target - 1 : target] if target else nouns[to].words)
    return {noun for noun in related if noun.isalpha()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", nargs="?", type=Path, default=Path("/usr/share/wordnet"))
    directory = parser.parse_args().wordnet
    adjectives, nouns = read_synsets(directory / "data.adj"), read_synsets(directory / "data.noun")
    lines = []
    for adjective, _, sense_count, *rest in read_records(directory / "index.adj"):
        related = find_related_nouns(rest[-int(sense_count) :][:MAX_SENSES], adjectives, nouns)
        if related and "_" not in adjective:
            lines.append(f"{adjective}\t{' '.join(sorted(related))}\n")
    TABLE_PATH.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))
    print(f"{len(lines):,} adjectives in {TABLE_PATH}")


if __name__ == "__main__":
    main()
