"""Reads ELAN's annotation files (EAF 2.7 to 3.0)."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from signwire_train.archive.files import VIDEO_ENDINGS, Videos, check_size
from signwire_train.archive.labels import (
    MARKED,
    SENTENCE,
    SIGN,
    SPELLING,
    Label,
    Skip,
    checked,
    key_of,
    letters_of,
    tidy,
)
from signwire_train.refusal import Refusal

# What a tier's name says it holds. A literal translation is not English.
_TIER_NAMES = {
    SPELLING: re.compile("FINGERSPEL|^SPELLING|^FS$|^LETTERS"),
    SIGN: re.compile("GLOSS|^SIGNS?$"),
    SENTENCE: re.compile("^(?!LIT).*TRANSL|^ENGLISH|^SENTENCE|^SUBTITLE"),
}
# Among glosses: the word that was meant, and the letters that were made if they differ.
_SPELLED = re.compile(r"(?i)FS:\s*([^()]+)(?:\(([^()]+)\))?")
_PART_KEYS = ("ANNOTATION_ID", "PREVIOUS_ANNOTATION")
_DEEPEST_TIER = 8

Times = dict[str, tuple[float, float]]


def read_elan(path: Path, videos: Videos, tiers: Mapping[str, str], signer: str) -> Iterator[Label | Skip]:
    """`tiers` gives the kind of some tiers by name. `signer` chooses among several participants."""
    check_size(path.stat().st_size)
    try:
        document = ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise Refusal(f"it is not XML: {error}") from error
    if document.tag != "ANNOTATION_DOCUMENT":
        raise Refusal("it is not an ELAN file")
    video, origin = _media(document, path, videos)
    times = _times(document, origin)
    kinds = {tier: _kind_of(tier.get("TIER_ID", ""), tiers) for tier in document.iter("TIER")}
    people = {tier.get("PARTICIPANT", "").strip() for tier, kind in kinds.items() if kind and len(tier)} - {""}
    if len(people) > 1 and signer.casefold() not in map(str.casefold, people):
        raise Refusal(f"it has the participants {', '.join(sorted(people))}: name the one in the video with --signer")
    signer = signer or "".join(people)

    labels: list[Label] = []
    whole = True
    for tier, kind in kinds.items():
        name, person = tier.get("TIER_ID", ""), tier.get("PARTICIPANT", "").strip()
        if len(tier) and not kind:
            yield Skip(0, f"the tier {name!r:.60} is of no known kind: name it with --tier NAME=KIND to use it")
        elif len(tier) and len(people) > 1 and person.casefold() != signer.casefold():
            yield Skip(0, f"the tier {name!r:.60} is not that of {signer}")
        else:
            for annotation in tier.iterfind("ANNOTATION/*"):
                number, text = annotation.get("ANNOTATION_ID", ""), tidy("".join(annotation.itertext()))
                try:
                    if number not in times:
                        raise Refusal("it is not aligned with the video")
                    labels.append(checked(_label(Label(kind, video, text, *times[number], signer=signer))))
                except Refusal as refusal:
                    whole &= kind != SPELLING and not _SPELLED.match(text)
                    yield Skip(0, f"annotation {number:.20} of the tier {name!r:.60}: {refusal}")
    yield from _with_hands_joined(labels)
    if whole and any(label.kind == SPELLING for label in labels):
        signed = [label for label in labels if label.kind != SENTENCE]
        yield Label(MARKED, video, "", min(s.start for s in signed), max(s.end for s in signed), signer=signer)


def _kind_of(name: str, chosen: Mapping[str, str]) -> str:
    usual = (kind for kind, pattern in _TIER_NAMES.items() if pattern.search(key_of(name)))
    return chosen.get(name.casefold()) or next(usual, "")


def _media(document: ElementTree.Element, path: Path, videos: Videos) -> tuple[Path, float]:
    """Finds the first video that is linked, and where in it the annotations' time starts."""
    for media in document.iter("MEDIA_DESCRIPTOR"):
        link = Path(unquote(media.get("RELATIVE_MEDIA_URL") or media.get("MEDIA_URL", "")).removeprefix("file:"))
        if link.suffix.lower() in VIDEO_ENDINGS:
            # The link is often a path on the annotator's computer.
            name = str(link) if (path.parent / link).is_file() else link.name
            return videos.find(name, path.parent, path.stem), _seconds(media.get("TIME_ORIGIN", "0"))
    return videos.find(path.stem, path.parent), 0


def _seconds(milliseconds: str) -> float:
    try:
        return int(milliseconds) / 1000
    except ValueError as error:
        raise Refusal(f"{milliseconds!r:.40} is not a number of milliseconds") from error


def _times(document: ElementTree.Element, origin: float) -> Times:
    """An annotation that refers to another has its times, unless it shares them with others of its tier."""
    slots = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in document.iter("TIME_SLOT")}
    times: Times = {}
    for aligned in document.iter("ALIGNABLE_ANNOTATION"):
        start, end = (slots.get(aligned.get(f"TIME_SLOT_REF{edge}")) for edge in (1, 2))
        if start and end:
            times[aligned.get("ANNOTATION_ID", "")] = (origin + _seconds(start), origin + _seconds(end))
    referring = list(document.iter("REF_ANNOTATION"))
    parts = {each.get(key) for each in referring if each.get("PREVIOUS_ANNOTATION") for key in _PART_KEYS}
    parents = {each.get("ANNOTATION_ID", ""): each.get("ANNOTATION_REF", "") for each in referring}
    for _ in range(_DEEPEST_TIER):
        times |= {own: times[parent] for own, parent in parents.items() if parent in times and own not in parts}
    return times


def _label(label: Label) -> Label:
    if label.kind != SENTENCE and (spelled := _SPELLED.fullmatch(label.text)):
        return replace(label, kind=SPELLING, text=letters_of(spelled[2] or spelled[1]), note=spelled[1].strip())
    if label.kind == SPELLING:
        return replace(label, text=letters_of(label.text))
    if label.kind == SIGN:
        if ":" in label.text:
            raise Refusal(f"{label.text!r:.40} has a prefix, as points, gestures and depicting signs do")
        # A number after a gloss tells its variants apart.
        return replace(label, text=re.sub(r"(?<=[a-z])\d+$", "", label.text.lower()).replace("-", " "), note="auslan")
    return label


def _with_hands_joined(labels: list[Label]) -> Iterator[Label]:
    """A sign of two hands is on the tier of each."""
    last: Label | None = None
    for label in sorted(labels, key=lambda label: (label.kind, label.text, label.start)):
        if last and (last.kind, last.text) == (label.kind, label.text) and label.start < last.end:
            last = replace(last, end=max(last.end, label.end))
            continue
        if last:
            yield last
        last = label
    if last:
        yield last
