"""Writes the forms of English nouns and verbs from LemmInflect's wheel: export_forms WHEEL_DIR OUT_DIR.

Each line is a word, its plurals, its verb forms in -s, its past tenses, its past participles, its forms in -ing,
and itself again if it is an adjective, with tabs between them and spaces between variants.
A word is capitalised if it is only ever a name. Comparatives are left out: "better" says more than "good".
"""

import argparse
import csv
import gzip
from pathlib import Path

# The table gives these words forms that mean something else.
_NO_PLURAL = {"air", "custom", "glass", "good", "manner", "mean", "people", "premise", "short", "spirit", "wood"}
_NO_PLURAL |= {"do", "go", "have", "he", "in", "it", "no", "one", "out", "up", "down", "will", "can", "must", "might"}
_NO_VERB = {"can", "will", "man", "people", "mother", "father", "baby", "dog", "bus", "doctor", "up", "down", "off"}
_NO_VERB |= {"out", "long", "still", "well", "even", "better", "best", "fine", "last", "ground", "found", "number"}
# The table takes these for common nouns alone, or leaves them out.
_NAMES = ("Auslan", "China", "Japan", "August")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    table = gzip.decompress((arguments.wheel / "lemminflect/resources/infl_lu.csv.gz").read_bytes()).decode()

    words: dict[str, list[str]] = {name: [""] * 6 for name in _NAMES}
    words["be"] = ["", "am is are", "was were", "been", "being", ""]
    for word, kind, *forms in csv.reader(table.splitlines()):
        if not word.isalpha() or (word.islower() and word.capitalize() in _NAMES):
            continue
        row = words.setdefault(word, [""] * 6)
        forms = [" ".join(variant for variant in form.split("/") if variant.isalpha()) for form in forms]
        if kind == "noun" and word.islower() and word not in _NO_PLURAL:
            row[0] = " ".join(plural for plural in forms[0].split() if plural != word)
        elif kind == "verb" and word.islower() and word not in _NO_VERB:
            past, participle, ing, third = forms
            row[1:5] = third, past, participle or past, ing
        elif kind == "adj":
            row[5] = word
    kept = (word for word in sorted(words) if word.islower() or (word.istitle() and word.lower() not in words))
    arguments.out.mkdir(parents=True, exist_ok=True)
    lines = ("\t".join([word, *words[word]]) + "\n" for word in kept)
    (arguments.out / "forms.tsv").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
