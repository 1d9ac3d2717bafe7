"""The models behind the public functions. Each is made once, and loads only when it is first needed."""

import os
from functools import cache
from pathlib import Path

from moot.models.embeddings import LocalEmbedder
from moot.models.entailment import LocalEntailer
from moot.types.protocols import Chat, Embedder, Entailer, ExpressionComparer


def local_entailer(source: str | Path | None) -> Entailer:
    return _entailer(source or os.environ.get("MOOT_ENTAILMENT_MODEL") or None)


def chat_model(llm: str | Chat | None) -> Chat | None:
    """The model that the user named for moot, if any. An empty name turns it off."""
    if not isinstance(llm, str | None):
        return llm
    if not (llm or (llm is None and os.environ.get("MOOT_LLM"))):
        return None
    from moot.models.chat import ChatModel

    return ChatModel.from_environment(model=llm)


@cache
def local_embedder() -> Embedder:
    return LocalEmbedder()


@cache
def symbolic_comparer() -> ExpressionComparer:
    from moot.models.symbolic import SymbolicComparer

    return SymbolicComparer()


@cache
def _entailer(source: str | Path | None) -> Entailer:
    return LocalEntailer(source)
