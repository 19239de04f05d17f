"""The papers' own figures. Each was measured on its paper's data, which the report says beside it."""

from dataclasses import dataclass

_NEWS = "BANZ-FS, on its ABC news"
_BOBSL = "LiTFiC with an 8B decoder, on BOBSL's British broadcasts"


@dataclass(frozen=True)
class Published:
    value: float
    where: str


FIGURES = {
    "Letter accuracy": [Published(68.3, f"{_NEWS}, cut to each word")],
    "AP at IoU 0.5": [Published(60.0, _NEWS)],
    "AP at accuracy 0.5": [Published(35.9, _NEWS)],
    "Letter accuracy in context": [Published(25.8, f"{_NEWS}, with ByT5, its best")],
    "BLEU-4": [Published(3.3, _BOBSL), Published(5.44, "BANZ-FS, on Auslan-Daily News V2")],
    "ROUGE-L": [Published(16.9, _BOBSL), Published(26.24, "BANZ-FS, on Auslan-Daily News V2")],
    "CIDEr": [Published(41.9, _BOBSL)],
    "Word IoU": [Published(14.8, _BOBSL)],
    "BLEURT": [Published(40.3, _BOBSL)],
    "Judge, 0 to 5": [Published(1.20, f"{_BOBSL}, judged by GPT-4o-mini")],
}

# LiTFiC's Table A.6, on BOBSL's validation set: the prompt's parts, BLEURT, word IoU and the judge.
ABLATION = [
    ("Video tokens", 41.1, 17.2, 1.31),
    ("+ pseudo-glosses", 41.8, 18.1, 1.41),
    ("+ its own previous caption", 42.6, 17.8, 1.49),
    ("+ background", 43.5, 18.8, 1.56),
]
