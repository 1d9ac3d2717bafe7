"""The default entailment model: the publisher's weights, bound to the graph that moot ships."""

import hashlib
from pathlib import Path

from onnxruntime import InferenceSession, OrtValue
from safetensors.numpy import load_file

from moot.models.pair_classifier import session_options

REPOSITORY = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
REVISION = "6f5cf0a2b59cabb106aca4c287eed12e357e90eb"
WEIGHTS = "model.safetensors"
WEIGHTS_SHA256 = "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707"
GRAPH = Path(__file__).with_name("deberta.onnx")


def check_weights(weights: Path) -> None:
    with weights.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != WEIGHTS_SHA256:
            raise ValueError(
                f"{weights} is damaged or is not the default model's; download it again, "
                "or export your own model to model.onnx"
            )


def open_session(weights: Path) -> InferenceSession:
    tensors = load_file(weights)
    del tensors["deberta.embeddings.position_ids"]
    options = session_options()
    values = [OrtValue.ortvalue_from_numpy(tensor) for tensor in tensors.values()]
    options.add_external_initializers(list(tensors), values)
    return InferenceSession(GRAPH, options, providers=["CPUExecutionProvider"])
