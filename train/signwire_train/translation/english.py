"""The word lists that the Go decoder uses: its grammar, and the forms that set-up made."""

import json
from pathlib import Path

from signwire_train.program import CHECKOUT


class English:
    def __init__(self, assets: Path) -> None:
        grammar = json.loads((CHECKOUT / "translator/english/grammar.json").read_bytes())
        self.links: dict[str, str] = {word: kind for kind, words in grammar["links"].items() for word in words.split()}
        self.classes: dict[str, set[str]] = {kind: set(words.split()) for kind, words in grammar["classes"].items()}
        self._alike = {word.lower(): group.lower().split() for group in grammar["alike"] for word in group.split()}
        lines = (assets / "forms/forms.tsv").read_text(encoding="utf-8").splitlines()
        rows = {word: [column.split() for column in rest] for word, *rest in (line.split("\t") for line in lines)}
        self._forms = {word: {form for column in row for form in column} for word, row in rows.items()}
        self.nouns = {word for word, row in rows.items() if row[0]}
        self.participles = {form for row in rows.values() for form in row[3]}
        self.adjectives = {word for word, row in rows.items() if row[5]}
        self.names = {word.lower(): word for word in rows if word.istitle()}
        # "Building" and "feed" are words in their own right; "said" is only a form of "say".
        own = {word for word, row in rows.items() if row[0] or row[1]}
        pairs = sorted((form, word) for word, forms in self._forms.items() for form in forms if form != word)
        self._lemmas = {form: word for form, word in pairs if form not in own}

    def is_common(self, word: str) -> bool:
        """Whether a word in lower case is ordinary English, and not only a name."""
        return word in self._forms or word in self._lemmas

    def lemma(self, word: str) -> str:
        return self._lemmas.get(word, word)

    def forms(self, word: str) -> set[str]:
        """A word in lower case, and its inflections."""
        return {word, *self._forms.get(word, ()), *self._alike.get(word, ())}

    def is_a(self, kind: str, text: str) -> bool:
        words = text.lower().replace("-", " ").split()
        marked = (kind == "negation" and "n't" in text) or (kind == "number" and any(map(str.isdigit, text)))
        return marked or not self.classes[kind].isdisjoint(words)

    def is_fixed(self, text: str) -> bool:
        """Negations and numbers are never swapped for another reading."""
        return self.is_a("negation", text) or self.is_a("number", text)
