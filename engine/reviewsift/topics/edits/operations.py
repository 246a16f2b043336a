"""Single edits, given in the topic names currently displayed, as changes to a topics file."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from reviewsift.errors import UserError
from reviewsift.text.query import has_required_term
from reviewsift.topics.edits.edit_file import EditFile, Edits


def rename_topics(file: EditFile, topics: Sequence[str], name: str, found: Sequence[str]) -> EditFile:
    """Rename `topics` to `name`, which merges them. `found` lists the analysis's topics before any edit."""
    name, edits = _validate_name(name, file), file.everywhere
    selected = {topic.lower() for topic in topics}
    renames = {old: name if new.lower() in selected else new for old, new in edits.rename.items()}
    # A topic that kept its original name, and one that others were merged into, have no entry yet.
    unlisted = {topic.lower() for topic in (*found, *file.list_created_names())} - {old.lower() for old in renames}
    renames |= {topic: name for topic in topics if topic.lower() in unlisted}
    # An entry that maps a name to itself is kept only to record a merge, for `split_phrases`.
    renames = {old: new for old, new in renames.items() if old != new or _count_sources(renames, new) > 1}
    if name.lower() in unlisted - selected:
        renames[name] = name
    return file.replace_edits(replace(edits, rename=renames))


def hide_topics(file: EditFile, topics: Sequence[str]) -> EditFile:
    return file.replace_edits(replace(file.everywhere, hide=[*file.everywhere.hide, *topics]))


def unhide_topics(file: EditFile, topics: Sequence[str]) -> EditFile:
    hidden = [name for name in file.everywhere.hide if name not in topics]
    return file.replace_edits(replace(file.everywhere, hide=hidden))


def split_phrases(file: EditFile, phrases: Sequence[str], name: str) -> EditFile:
    """Move `phrases` to the topic `name`. If a topic of that name was merged into another, all of it is restored."""
    edits, key = _prepare_destination(file, name)
    splits = {topic: [phrase for phrase in own if phrase not in phrases] for topic, own in edits.split.items()}
    splits[key] = [*splits.get(key, []), *phrases]
    return file.replace_edits(replace(edits, split={topic: own for topic, own in splits.items() if own}))


def add_topic(file: EditFile, examples: Sequence[str], name: str) -> EditFile:
    edits, key = _prepare_destination(file, name)
    if not (examples := [example.strip() for example in examples if example.strip()]):
        raise UserError("Give at least one example phrase.")
    return file.replace_edits(replace(edits, add=edits.add | {key: [*edits.add.get(key, []), *examples]}))


def save_search(file: EditFile, query: str, name: str) -> EditFile:
    """Count the mentions whose clause matches `query` under the topic `name`."""
    edits, key = _prepare_destination(file, name)
    if not has_required_term(query):
        raise UserError("A topic needs a search with a word that is not excluded.")
    queries = list(dict.fromkeys([*edits.search.get(key, []), query]))
    return file.replace_edits(replace(edits, search=edits.search | {key: queries}))


def set_cut(file: EditFile, category: str, distance: float) -> EditFile:
    if not category:
        return file.replace_edits(replace(file.everywhere, cut=distance))
    heading = next((name for name in file.by_category if name.lower() == category.lower()), category)
    return file.replace_edits(by_category={heading: replace(file.by_category.get(heading, Edits()), cut=distance)})


def _prepare_destination(file: EditFile, name: str) -> tuple[Edits, str]:
    """Return the edits, and a key for `split`, `add` or `search`, with which mentions end up under `name`.

    Those steps run before `merge` and `rename`, which would otherwise move the mentions on.
    """
    name, edits = _validate_name(name, file), file.everywhere
    merges = {topic: [n for n in others if n.lower() != name.lower()] for topic, others in edits.merge.items()}
    edits = replace(edits, merge={topic: others for topic, others in merges.items() if others})
    renames = dict(edits.rename)
    old = next((old for old, new in renames.items() if old.lower() == name.lower() != new.lower()), None)
    if old is None:
        return edits, name
    if not _count_sources(renames, name) and _count_sources(renames, renames[old]) > 1:
        del renames[old]
        return replace(edits, rename=renames), name
    alias = next(key for number in count(2) if renames.get(key := f"{name} ({number})", name) == name)
    return replace(edits, rename=renames | {alias: name}), alias


def _count_sources(renames: dict[str, str], name: str) -> int:
    return sum(new.lower() == name.lower() for new in renames.values())


def _validate_name(name: str, file: EditFile) -> str:
    if not (name := " ".join(name.split())):
        raise UserError("Give the topic a name.")
    if name.lower() in map(str.lower, file.everywhere.hide):
        raise UserError(f'"{name}" is hidden. Show it again first, or choose another name.')
    return name
