"""Makes synthetic examples from text: what was read and seen, and the sentence that may be made of it."""

from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from signwire_train.clip_list import read_rows
from signwire_train.translation.english import English
from signwire_train.translation.glossing import UNSIGNED, Unit, gloss
from signwire_train.translation.prompt import as_shown
from signwire_train.translation.spotting import Errors, Item, spot
from signwire_train.translation.text import Story, read_stories

_WORDS = range(3, 17)
_MISLEADING = 0.25
_NEARBY_WORDS = 10


@dataclass(frozen=True)
class Place:
    """One sentence of a story."""

    story: Story
    number: int

    @property
    def words(self) -> list[str]:
        return self.story.sentences[self.number]

    def before(self) -> "Place | None":
        """The sentence before, or its end if it is longer than a signer's."""
        if self.number == 0:
            return None
        return Place(replace(self.story, sentences=[self.story.sentences[self.number - 1][-_WORDS.stop :]]), 0)


@dataclass(frozen=True)
class Example:
    place: Place
    read: list[Item]
    background: list[str]
    # The sentence less what was not read, so that the model is never taught to invent.
    target: str

    @property
    def shown(self) -> list[Item]:
        """In English order, into which the decoder's rules have put the signs before the pack sees them."""
        return sorted(as_shown(self.read), key=lambda item: item.unit)


class Corpus:
    def __init__(self, stories: list[Story], signs: set[str], english: English) -> None:
        self.english, self._stories = english, stories
        # False hits are the dictionary's words and the text's alike, lest a word's rarity give them away.
        self._glosses = sorted(sign for sign in signs if "(" not in sign)
        trained = [story for story in self._stories if story.split == "train" and story.sentences]
        used = [word for story in trained[::8] for word in self._content(story.sentences[-1]) if word.islower()]
        self._glosses += [english.lemma(word) for word in used[: len(self._glosses)]]
        self._others = trained

    @classmethod
    def of(cls, data: Path, english: English) -> "Corpus":
        signs = {row["label"] for row in read_rows(data) if row["kind"] == "sign" and row["split"] == "train"}
        return cls(read_stories(data), signs, english)

    def places(self, split: str, source: str) -> list[Place]:
        """The sentences of a length that a signer makes between pauses."""
        stories = (story for story in self._stories if (story.split, story.source) == (split, source))
        places = (Place(story, number) for story in stories for number in range(len(story.sentences)))
        return [place for place in places if len(place.words) - 1 in _WORDS]

    def example(self, place: Place, errors: Errors, pictured: float, random: Random) -> Example:
        """`pictured` is the chance that a word of the sentence is in the picture."""
        units, order = gloss(place.words, self.english, random)
        read = spot(units, order, errors, self._glosses, self.english, random)
        return Example(place, read, self._background(place, read, pictured, random), self._target(units, read))

    def _content(self, words: list[str]) -> list[str]:
        return [word for word in words if len(word) > 2 and word.lower() not in self.english.links]

    def _background(self, place: Place, read: list[Item], pictured: float, random: Random) -> list[str]:
        """The story's headline, with words from around the sentence for the picture. Or those of another story."""
        if random.random() < _MISLEADING:
            story = random.choice(self._others)
            nearby = self._content(random.choice(story.sentences))
            rivals = [text for item in read for text, _ in item.readings[1:]]
            shown = [text for text in rivals if text not in place.words and random.random() < pictured]
        else:
            story, at = place.story, place.number
            around = story.sentences[max(0, at - 3) : at] + story.sentences[at + 1 : at + 4]
            nearby = self._content([word for sentence in around for word in sentence])
            shown = [word for word in self._content(place.words) if random.random() < pictured]
        words = self._content(story.headline) + random.sample(nearby, min(len(nearby), _NEARBY_WORDS)) + shown
        random.shuffle(words)
        return list(dict.fromkeys(word.lower() for word in words))

    def _target(self, units: list[Unit], read: list[Item]) -> str:
        # The decoder says every sign that is shown, so a false hit stands in the place of the word that was signed.
        said = {
            item.unit: units[item.unit].text if units[item.unit].gloss == item.readings[0][0] else item.readings[0][0]
            for item in as_shown(read)
        }
        words: list[str] = []
        links: list[str] = []
        for at, unit in enumerate(units[:-1]):
            if at in said:
                words += [*links, said[at]]
                links = []
            elif not unit.gloss and unit.text not in UNSIGNED | {"that"}:
                # Function words go with the phrase that they lead into, if none of it was read.
                orphaned = at > 0 and units[at - 1].gloss and at - 1 not in said
                links = [unit.text] if orphaned else [*links, unit.text]
        for at, word in enumerate(words[:-1]):
            if word in ("a", "an"):
                words[at] = "an" if words[at + 1][0].lower() in "aeiou" else "a"
        asks = units[-1].text == "?" and any(self.english.is_a("question", word) for word in words)
        return " ".join(words).lstrip(", ").replace(" ,", ",") + ("?" if asks else ".")
