"""Sentence embeddings on this machine, with no key and no torch."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from moot.errors import ModelUnavailableError

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
MAX_TOKENS = 128


class LocalEmbedder:
    """Unit vectors for short texts. The model (90 MB) is downloaded and loaded on first use."""

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        from tokenizers import Tokenizer

        from moot.models.loading import from_hub, require_runtime

        require_runtime()
        from moot.models.pair_classifier import cpu_session, session_options

        try:
            model, tokenizer = (
                from_hub(REPOSITORY, name, revision=REVISION) for name in ("onnx/model.onnx", "tokenizer.json")
            )
            loaded = Tokenizer.from_file(str(tokenizer))
            loaded.padding = loaded.truncation = None
            return cpu_session(model, session_options()), loaded.compile()
        except Exception as error:
            raise ModelUnavailableError(
                f"The embedding model {REPOSITORY} is needed and cannot be loaded ({type(error).__name__}). Connect to "
                "the internet once, so that moot can download it. Findings and claims can do without, by --match "
                "rules. So can an audit, or use --concepts."
            ) from error

    def __call__(self, texts: Sequence[str]) -> Any:
        """A row a text. Each is run alone, so none depends on the others."""
        import numpy as np

        session, tokenizer = self._model
        rows = []
        for text in texts:
            *tokens, end_mark = tokenizer.encode(text[:2000]).ids
            ids = np.array([[*tokens[: MAX_TOKENS - 1], end_mark]], dtype=np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            mean = session.run(None, inputs)[0][0].mean(axis=0)
            rows.append(mean / np.linalg.norm(mean))
        return np.array(rows)
