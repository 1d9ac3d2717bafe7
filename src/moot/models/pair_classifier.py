"""From two texts to three probabilities, given an entailment model's parts."""

import json
import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession, SessionOptions
from safetensors.numpy import load_file
from tokenizers import CompiledTokenizer, Encoding, Tokenizer, Truncation, normalizers

from moot.types.protocols import Adapter, Entailment

MAX_TOKENS = 512
MAX_CHARACTERS = 32 * MAX_TOKENS  # Far more than the tokens can hold; spares tokenising a whole book.
MIN_PREMISE_TOKENS = 64
PACKED_TOKENS = 128
"""A pass over the weights costs as much as some 25 tokens, but attention grows with the square of a pack."""

_MEANINGS = {
    "entailment": "entailed",
    "neutral": "neutral",
    "not_entailment": "neutral",
    "contradiction": "contradicted",
}

Matrices = dict[str, NDArray[np.float32]]


class PairClassifier:
    def __init__(self, session: InferenceSession, tokenizer: Path, config: Path) -> None:
        settings = json.loads(config.read_bytes())
        self._meanings = _read_meanings(settings.get("id2label", {}))
        self._max_tokens = min(MAX_TOKENS, settings.get("max_position_embeddings", MAX_TOKENS))
        self._tokenizer = _plain_text_tokenizer(tokenizer)
        self._session = session
        inputs = session.get_inputs()
        self._input_types = {
            wanted.name: np.int32 if wanted.type == "tensor(int32)" else np.int64
            for wanted in inputs
            if "rank" not in wanted.shape
        }
        self._no_adapter = {
            wanted.name: np.zeros([1 if size == "rank" else size for size in wanted.shape], np.float32)
            for wanted in inputs
            if "rank" in wanted.shape
        }

    @property
    def takes_adapter(self) -> bool:
        """Only moot's own graph of the default model does."""
        return bool(self._no_adapter)

    def classify(self, pairs: Sequence[tuple[str, str]], *, adapter: Adapter | None = None) -> list[Entailment]:
        """One result for each (premise, hypothesis). moot's own graph takes several at once; others take one."""
        room = PACKED_TOKENS if "places" in self._input_types else 0
        matrices = _matrices_of(adapter) if adapter else self._no_adapter
        packs: list[list[Encoding]] = []
        for encoding in (self.encode(*pair) for pair in pairs):
            if not packs or sum(map(len, packs[-1])) + len(encoding) > room:
                packs.append([])
            packs[-1].append(encoding)
        return [self._entailment(logits) for pack in packs for logits in self._run(pack, matrices)]

    def _run(self, pack: Sequence[Encoding], adapter: Matrices) -> NDArray[np.float64]:
        offered: dict[str, list[Any]] = {
            "input_ids": [[token for encoding in pack for token in encoding.ids]],
            "places": [place for encoding in pack for place in range(len(encoding))],
            "attention_mask": [pack[0].attention_mask],
            "token_type_ids": [pack[0].type_ids],
        }
        inputs = {name: np.array(offered[name], kind) for name, kind in self._input_types.items()}
        return np.asarray(self._session.run(None, inputs | adapter)[0], np.float64)

    def _entailment(self, logits: NDArray[np.float64]) -> Entailment:
        odds = np.exp(logits - logits.max())
        shares = dict.fromkeys(Entailment._fields, 0.0)
        for meaning, share in zip(self._meanings, odds / odds.sum(), strict=True):
            shares[meaning] += float(share)
        return Entailment(**shares)

    def encode(self, premise: str, hypothesis: str) -> Encoding:
        """The premise loses its end first. Only a hypothesis that would crowd it out is cut as well."""
        # Lone surrogates are valid in JSON, but the tokenizer refuses them.
        pair = [text[:MAX_CHARACTERS].encode(errors="replace").decode() for text in (premise, hypothesis)]
        room = self._max_tokens - len(self._tokenizer.encode(["", pair[1]], encode_special_tokens=True))
        truncation = Truncation(self._max_tokens, "only_first" if room >= MIN_PREMISE_TOKENS else "longest_first")
        return self._tokenizer.encode(pair, encode_special_tokens=True, truncation=truncation)


@cache
def _matrices_of(adapter: Adapter) -> Matrices:
    stored = load_file(Path(__file__).with_name(f"{adapter}.safetensors"))
    return {name: matrix.astype(np.float32) for name, matrix in stored.items()}


def session_options() -> SessionOptions:
    options = SessionOptions()
    options.log_severity_level = 4  # Failures arrive as exceptions; the runtime need not print them too.
    if os.environ.get("OMP_NUM_THREADS") == "1":  # Otherwise the runtime takes a thread for each core.
        options.intra_op_num_threads = 1
    # Threads that spin while idle make every process slower as soon as the cores are shared.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return options


def cpu_session(model: Path, options: SessionOptions) -> InferenceSession:
    # The fallback would print to standard output, and has nothing to fall back to.
    return InferenceSession(model, options, providers=["CPUExecutionProvider"], enable_fallback=False)


def _read_meanings(id2label: dict[str, str]) -> list[str]:
    labels = [id2label[index].lower() for index in sorted(id2label, key=int)]
    if "entailment" not in labels or len(labels) < 2 or not _MEANINGS.keys() >= set(labels):
        raise ValueError(
            f"id2label in config.json has {labels}; it needs entailment, neutral and contradiction, "
            "or entailment and not_entailment"
        )
    return [_MEANINGS[label] for label in labels]


def _plain_text_tokenizer(path: Path) -> CompiledTokenizer:
    """A tokenizer for which "[SEP]" in a text is five characters and no separator.

    `encode_special_tokens` is not enough: a Unigram vocabulary lists the special tokens as ordinary pieces too.
    """
    tokenizer = Tokenizer.from_file(str(path))
    specials = [token["content"] for token in json.loads(path.read_bytes())["added_tokens"] if token["special"]]
    splitters = [normalizers.Replace(token, f"{token[0]} {token[1:]}") for token in specials]
    tokenizer.normalizer = normalizers.Sequence(
        [tokenizer.normalizer, *splitters] if tokenizer.normalizer else splitters
    )
    tokenizer.padding = tokenizer.truncation = None
    return tokenizer.compile()
