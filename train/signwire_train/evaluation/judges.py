"""The scores that take a model of the user's choosing: BLEURT, and a chat model's judgement from 0 to 5."""

import functools
import json
import os
import re
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Sequence
from typing import Any

from signwire_train.evaluation.text_scores import Scorer
from signwire_train.refusal import Refusal

Messages = list[dict[str, str]]

_RUBRIC = (
    "You mark automatic captions of sign language against what was meant. Go by the main nouns and verbs, and accept "
    "synonyms. Pronouns, describing words and word order matter little. 0: no main noun or verb is shared. 1: one is. "
    "2: several are. 3: most are. 4: nearly the same meaning. 5: the same meaning. Answer with one digit."
)
_WORKED = (
    ("The river will peak on Friday.", "She plays the piano.", 0),
    ("Farmers fear that the drought will ruin the wheat.", "The drought was on television.", 1),
    ("The council closed the bridge and two roads after the storm.", "The storm hit the bridge.", 2),
    ("Police found the missing boy near the beach last night.", "Police found a boy.", 3),
    ("The school will open again next week, after repairs.", "The school opens again next week.", 4),
    ("Doctors want more money for rural hospitals.", "Doctors are asking for more funds for country hospitals.", 5),
)
_PERFECT = "Heavy rain has closed the highway."
_TRIES, _TIMEOUT = 5, 120
_BLEURT_TOKENS = 512


def bleurt(name: str) -> Scorer:
    """Scores times 100, as the paper gives them."""
    import torch
    from transformers import AutoModelForSequenceClassification

    tokenizer, model = _load(AutoModelForSequenceClassification, name, "--bleurt")
    if model.config.num_labels != 1:
        raise Refusal(f"--bleurt {name} gives {model.config.num_labels} numbers for a pair, and BLEURT gives one")
    longest = min(_BLEURT_TOKENS, model.config.max_position_embeddings)

    @torch.no_grad()
    def score(caption: str, reference: str) -> float:
        pair = tokenizer([reference], [caption], truncation=True, max_length=longest, return_tensors="pt")
        return 100 * model(**pair.to(model.device)).logits.item()

    return _each(score)


def judge(name: str, url: str | None) -> Scorer:
    ask = functools.partial(_ask_api, url, name) if url else _local_judge(name)
    # This also shows a wrong name or address before the measuring starts.
    if (mark := ask(_conversation(_PERFECT, _PERFECT))) < 4:
        print(f"--judge {name} gives a perfect caption {mark:.0f} out of 5, so do not trust its marks", file=sys.stderr)
    return _each(lambda caption, reference: ask(_conversation(caption, reference)) if caption else 0)


def _each(score: Callable[[str, str], float]) -> Scorer:
    remembered = functools.cache(score)
    return lambda captions, references: list(map(remembered, captions, references))


def _conversation(caption: str, reference: str) -> Messages:
    def question(meant: str, said: str) -> dict[str, str]:
        return {"role": "user", "content": json.dumps({"meant": meant, "caption": said}, ensure_ascii=False)}

    worked = [[question(meant, said), {"role": "assistant", "content": str(mark)}] for meant, said, mark in _WORKED]
    return [
        {"role": "system", "content": _RUBRIC},
        *(turn for pair in worked for turn in pair),
        question(reference, caption),
    ]


def _load(kind: Any, name: str, flag: str) -> tuple[Any, Any]:
    import torch
    from transformers import AutoTokenizer

    try:
        model, loading = kind.from_pretrained(name, output_loading_info=True)
        tokenizer = AutoTokenizer.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise Refusal(f"{flag} {name} cannot be loaded: {str(error).splitlines()[0]}") from error
    if loading["missing_keys"]:
        raise Refusal(f"{flag} {name} lacks {min(loading['missing_keys'])}, so its scores would be random")
    return tokenizer, model.cuda() if torch.cuda.is_available() else model.float()


def _local_judge(name: str) -> Callable[[Messages], float]:
    import torch
    from transformers import AutoModelForCausalLM

    tokenizer, model = _load(AutoModelForCausalLM, name, "--judge")
    if not tokenizer.chat_template:
        raise Refusal(f"--judge {name} is no chat model")
    digits: Sequence[int] = [tokenizer.encode(str(mark), add_special_tokens=False)[-1] for mark in range(6)]

    @torch.no_grad()
    def ask(messages: Messages) -> float:
        prompt = tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_tensors="pt", return_dict=True
        )
        return float(model(**prompt.to(model.device), logits_to_keep=1).logits[0, -1, digits].argmax())

    return ask


def _ask_api(url: str, name: str, messages: Messages) -> float:
    """Its errors quote neither the address nor the answer of a refusal, which can hold the key."""
    if not url.startswith(("http://", "https://")):
        raise Refusal("--judge-url must start with http:// or https://")
    body = json.dumps({"model": name, "messages": messages, "temperature": 0}).encode()
    request = urllib.request.Request(url.rstrip("/") + "/chat/completions", body, {"Content-Type": "application/json"})
    if key := os.environ.get("SIGNWIRE_JUDGE_KEY", "").strip():
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    for attempt in range(_TRIES):
        try:
            with urllib.request.urlopen(request, timeout=_TIMEOUT) as response:
                answer = json.load(response)["choices"][0]["message"]["content"] or ""
            break
        except urllib.error.HTTPError as error:
            if attempt == _TRIES - 1 or (error.code != 429 and error.code < 500):
                raise Refusal(f"the judge's API answered {error.code}: check --judge and SIGNWIRE_JUDGE_KEY") from None
            wait = error.headers.get("Retry-After", "")
            time.sleep(min(_TIMEOUT, int(wait)) if wait.isdigit() else 2**attempt)
        except OSError as error:
            raise Refusal(f"the judge's API cannot be reached: {getattr(error, 'reason', error)}") from None
        except (ValueError, LookupError, TypeError):
            raise Refusal("the judge's API did not answer with a chat completion") from None
    if not (mark := re.match(r"\D*?([0-5])(?!\d)", answer)):
        raise Refusal(f"the judge gave no mark from 0 to 5, but {answer!r:.80}")
    return float(mark[1])
