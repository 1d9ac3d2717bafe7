"""The default entailment model: the publisher's weights, bound to the graph that moot ships.

Binding them and folding the constants takes seconds, so the prepared model is kept under moot's home.
"""

import hashlib
import shutil
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from onnxruntime import GraphOptimizationLevel, InferenceSession, OrtValue, SessionOptions
from safetensors.numpy import load_file

from moot.disk import moot_home
from moot.models.pair_classifier import cpu_session, session_options

REPOSITORY = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
REVISION = "6f5cf0a2b59cabb106aca4c287eed12e357e90eb"
WEIGHTS = "model.safetensors"
WEIGHTS_SHA256 = "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707"
GRAPH = Path(__file__).with_name("deberta.onnx")

_FORMAT_VERSION = 1
_MODEL, _DATA, _CHECKSUM = "model.onnx", "model.data", "crc32"
_DRAFT_PREFIX = "preparing-"
_ABANDONED_AFTER_SECONDS = 3600


def open_session(weights: Path) -> InferenceSession:
    """The prepared model, made first if it is missing or damaged, or in memory alone if it cannot be stored."""
    identity = hashlib.sha256(GRAPH.read_bytes() + WEIGHTS_SHA256.encode()).hexdigest()[:12]
    folder = moot_home() / "models" / f"entailment-v{_FORMAT_VERSION}-{identity}"
    # Storage faults reach us as OSError or as one of the runtime's classes, which derive straight from Exception.
    with suppress(Exception):
        with ThreadPoolExecutor(1) as aside:
            intact = aside.submit(_is_intact, folder)
            session = cpu_session(folder / _MODEL, session_options())
        if intact.result():
            return session
        del session
    if folder.exists() and not _is_intact(folder):
        shutil.rmtree(folder, ignore_errors=True)
    check_weights(weights)
    with suppress(Exception):
        _prepare(weights, folder)
        return cpu_session(folder / _MODEL, session_options())
    return bind(weights, session_options())


def check_weights(weights: Path) -> None:
    with weights.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != WEIGHTS_SHA256:
            raise ValueError(
                f"{weights.resolve()} is damaged or is not the default model's; delete it and download it again, "
                "or export your own model to model.onnx"
            )


def bind(weights: Path, options: SessionOptions) -> InferenceSession:
    tensors = load_file(weights)
    del tensors["deberta.embeddings.position_ids"]
    values = [OrtValue.ortvalue_from_numpy(tensor) for tensor in tensors.values()]
    options.add_external_initializers(list(tensors), values)
    return cpu_session(GRAPH, options)


def _prepare(weights: Path, folder: Path) -> None:
    """The folder appears whole or not at all. If another process gets there first, the rename raises."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    for leftover in folder.parent.glob(f"{_DRAFT_PREFIX}*"):
        if time.time() - leftover.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
            shutil.rmtree(leftover, ignore_errors=True)
    with TemporaryDirectory(prefix=_DRAFT_PREFIX, dir=folder.parent) as scratch:
        draft = Path(scratch, "model")
        draft.mkdir()
        options = session_options()
        # The basic level writes standard operators only, so the result suits any processor and runtime version.
        options.graph_optimization_level = GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(draft / _MODEL)
        options.add_session_config_entry("session.optimized_model_external_initializers_file_name", _DATA)
        options.add_session_config_entry("session.disable_prepacking", "1")
        bind(weights, options)
        (draft / _CHECKSUM).write_bytes(_checksum(draft))
        draft.rename(folder)


def _is_intact(folder: Path) -> bool:
    try:
        return (folder / _CHECKSUM).read_bytes() == _checksum(folder)
    except OSError:
        return False


def _checksum(folder: Path) -> bytes:
    """Damaged weights would load without complaint and give wrong answers."""
    crc = 0
    for name in (_MODEL, _DATA):
        with (folder / name).open("rb") as file:
            while block := file.read(1 << 18):
                crc = zlib.crc32(block, crc)
    return b"%08x" % crc
