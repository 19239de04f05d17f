"""Turns an English sentence into what a signer might sign: no function words, no endings, and Auslan's order."""

from dataclasses import dataclass
from random import Random

from signwire_train.translation.english import English

# Neither signed nor open to the decoder.
UNSIGNED = {"as", "by", "whom", "whose"}
_NEGATED_SIGNS = {"know", "like", "want", "have"}


@dataclass(frozen=True)
class Unit:
    """A word of the English sentence."""

    text: str
    gloss: str = ""  # empty for a word that has no sign
    spelled: bool = False


def gloss(words: list[str], english: English, random: Random) -> tuple[list[Unit], list[int]]:
    """Returns a unit for each word, and the order in which those with a gloss are signed."""
    future = any(english.is_a("future", word) for word in words)
    units = [_unit(words, at, future, english, random) for at in range(len(words))]
    for at in reversed(range(len(units) - 2)):
        helper, negation, verb = units[at : at + 3]
        known = helper.text in ("do", "does", "did") and negation.text == "not" and verb.gloss in _NEGATED_SIGNS
        if known and random.random() < 0.5:
            units[at : at + 3] = [Unit(f"{helper.text}n't {verb.text}", f"don't {verb.gloss}")]
    return units, _signing_order(units, english, random)


def _unit(words: list[str], at: int, future: bool, english: English, random: Random) -> Unit:
    word = words[at].removesuffix("'s")
    lower = word.lower()
    if word in ",.?" or lower in UNSIGNED or (lower == "that" and at > 0 and words[at - 1].endswith(("says", "said"))):
        return Unit(lower)
    if _is_link(lower, [later.lower() for later in words[at + 1 :]], future, english):
        # A few, such as "with", have signs that are sometimes used.
        return Unit(lower, lower if english.links[lower] == "joint" and random.random() < 0.08 else "")
    if lower == "i":
        return Unit("I", random.choice(["i", "me"]))
    if lower in english.names and english.is_a("time", lower):
        return Unit(english.names[lower], lower)
    listed = lower in english.links or any(english.is_a(kind, lower) for kind in english.classes)
    if word[0].isdigit() or (not word.islower() and (at > 0 or not (listed or english.is_common(lower)))):
        return Unit(word, word, spelled=True)
    if not listed and (not english.is_common(lower) or random.random() < 0.03):
        return Unit(lower, lower, spelled=True)
    return Unit(lower, lower if listed and lower not in english.links else english.lemma(lower))


def _is_link(word: str, rest: list[str], future: bool, english: English) -> bool:
    match english.links.get(word):
        case None:
            return False
        case "do":
            return rest[0] == "not" or (rest[-1] == "?" and len(rest) > 2)
        case "have":
            return next(later for later in rest if later not in ("not", "never")) in english.participles
        case "will":
            return future
        case "subject":
            return english.links.get(rest[0]) == "be"
    return True


def _signing_order(units: list[Unit], english: English, random: Random) -> list[int]:
    """Time comes first and a question word last; "not" can follow its verb, and a modifier its noun."""
    order = [at for at, unit in enumerate(units) if unit.gloss]
    place = 0
    while place < len(order) - 1:
        this, following = units[order[place]], units[order[place + 1]]
        modifies = this.gloss in english.adjectives or english.is_a("number", this.gloss)
        modifies &= following.gloss in english.nouns and order[place + 1] == order[place] + 1
        modifies &= not english.is_a("time", following.gloss)
        negates = this.gloss in ("not", "never", "can't", "won't")
        if (modifies and random.random() < 0.25) or (negates and random.random() < 0.6):
            steps = 2 if negates and place == len(order) - 3 and random.random() < 0.8 else 1
            order.insert(place + steps, order.pop(place))
            place += steps
        place += 1

    start = len(order)
    while start > 0 and english.is_a("time", units[order[start - 1]].gloss):
        start -= 1
    if 0 < start < len(order) and random.random() < 0.85:
        start -= english.is_a("which time", units[order[start - 1]].gloss)
        order = order[start:] + order[:start]
    if order and units[order[0]].gloss in english.classes["question"] and random.random() < 0.7:
        order.append(order.pop(0))
    return order
