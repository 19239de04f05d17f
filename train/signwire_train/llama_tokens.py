"""Reads a Llama's tokenizer.json, for translator/llama and for training, which must cut text in the same way."""

import base64
import json
import re
from pathlib import Path
from typing import Any

# How byte-level tokenizers cut text into pieces: GPT-2's way, and the same after each digit is set apart.
_WORDS = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?[^\s\p{L}\p{N}]+"
_PIECES = _WORDS + r"| ?\p{N}+|\s+(?!\S)|\s+"
_PIECES_AND_DIGITS = _WORDS + r"|\p{N}|\s+(?![^\s\p{N}])|\s+"
# SentencePiece writes a space as this mark, and no token of Llama 2's goes on past one but a run of them.
_SPACE = "\u2581"
_SPACED_PIECES = r" ?[^ ]+| +(?![^ ])| "


def as_product_reads(path: Path) -> dict[str, Any]:
    """A prompt is encoded in parts, so SentencePiece's space before each is left out. It refuses another kind."""
    tokenizer: dict[str, Any] = json.loads(path.read_bytes())
    vocabulary(tokenizer)
    if _is_sentencepiece(tokenizer):
        tokenizer["normalizer"] = {"type": "Replace", "pattern": {"String": " "}, "content": _SPACE}
        tokenizer["pre_tokenizer"] = None
    return tokenizer


def _is_sentencepiece(tokenizer: dict[str, Any]) -> bool:
    return bool(tokenizer["model"].get("byte_fallback") and "merges" in tokenizer["model"])


def vocabulary(tokenizer: dict[str, Any]) -> dict[str, Any]:
    """Each ordinary token's bytes by its number, the special tokens, and the pattern that cuts text into pieces."""
    special = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    read = _sentencepiece if _is_sentencepiece(tokenizer) else _byte_level
    pattern, ordinary = read(tokenizer, special)
    tokens = [""] * (max(ordinary) + 1)
    for number, data in ordinary.items():
        tokens[number] = base64.b64encode(data).decode()
    return {"pattern": pattern, "special": special, "tokens": tokens}


def _byte_level(tokenizer: dict[str, Any], special: dict[str, int]) -> tuple[str, dict[int, bytes]]:
    steps = tokenizer["pre_tokenizer"] or {"type": None}
    steps = steps.get("pretokenizers", [steps])
    kinds = [step["type"] for step in steps]
    if tokenizer["normalizer"] or kinds not in (["ByteLevel"], ["Digits", "ByteLevel"], ["Split", "ByteLevel"]):
        raise ValueError(
            "tokenizer.json is neither a byte-level BPE, as Llama 3's is, nor SentencePiece's, as Llama 2's"
        )
    pattern = {"ByteLevel": _PIECES, "Digits": _PIECES_AND_DIGITS}.get(kinds[0]) or steps[0]["pattern"]["Regex"]

    # The file writes a printable byte as itself, and the others, in order, as the characters from U+0100 on.
    printable = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    byte_of = {chr(byte): byte for byte in printable}
    byte_of |= {chr(0x100 + n): byte for n, byte in enumerate(sorted(set(range(0x100)) - set(printable)))}
    texts = tokenizer["model"]["vocab"].items()
    return pattern, {number: bytes(map(byte_of.__getitem__, text)) for text, number in texts if text not in special}


def _sentencepiece(tokenizer: dict[str, Any], special: dict[str, int]) -> tuple[str, dict[int, bytes]]:
    """A token such as <0x0A> stands for a byte, and counts only where that byte has no token of its own."""
    numbers: dict[bytes, int] = {}
    for text, number in tokenizer["model"]["vocab"].items():
        if byte := re.fullmatch("<0x([0-9A-F]{2})>", text):
            numbers.setdefault(bytes.fromhex(byte[1]), number)
        elif text not in special:
            numbers[text.replace(_SPACE, " ").encode()] = number
    return _SPACED_PIECES, {number: data for data, number in numbers.items()}
