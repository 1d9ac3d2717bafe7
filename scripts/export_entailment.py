"""Write the weightless ONNX graph of the default entailment model, and check it against transformers.

Run it in an environment of its own: see docs/models.md.

The graph is DeBERTa-v3 (He et al., arXiv:2006.03654) for several pairs, laid end to end with no padding. A
mask keeps each to itself, so they share one pass over the weights and nothing else. It is written out here, and not
traced, so that it can skip work without changing the result:

- the relative-position projections depend on weights alone, so ONNX Runtime folds them when it loads the graph;
- only the relative positions that the input can reach are scored;
- the classifier reads each pair's first token only, so the last layer computes those rows only.
"""

import argparse
import math
import re
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

LAYERS, HEADS, WIDTH, INNER_WIDTH, VOCABULARY = 12, 12, 768, 3072, 128_100
BUCKETS, MAX_TOKENS = 256, 512
HEAD_WIDTH = WIDTH // HEADS
SCORE_SCALE = 1 / math.sqrt(3 * HEAD_WIDTH)  # Three terms: content to content, to position, and from position.
ADAPTED = re.compile(r".*\.layer\.(?:[4-9]|1\d)\..*(?:value_proj|dense)")
"""The linear layers to which a low-rank adapter may add. Its matrices are inputs of the graph."""
OPSET = 20
TOLERANCE = 1e-3


class Graph:
    """Collects nodes. A value is its name; any other input becomes a constant."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: dict[str, TensorProto] = {}
        self._floats: dict[str, str] = {}
        self.adapter_inputs: dict[str, list[int | str]] = {}

    def op(self, kind: str, *inputs: Any, output: str | None = None, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = output or f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self.tensors)}"
        self.tensors[name] = numpy_helper.from_array(np.asarray(value), name)
        return name

    def stored(self, name: str, *shape: int) -> str:
        """A place for one of the publisher's half-precision tensors, under its own name."""
        tensor = TensorProto(name=name, data_type=TensorProto.FLOAT16, dims=shape, data_location=TensorProto.EXTERNAL)
        tensor.external_data.add(key="location", value="bound-at-run-time")
        self.tensors[name] = tensor
        return name

    def weight(self, name: str, *shape: int) -> str:
        if name not in self._floats:
            self._floats[name] = self.op("Cast", self.stored(name, *shape), to=TensorProto.FLOAT)
        return self._floats[name]

    def linear(self, rows: str, name: str, inputs: int = WIDTH, outputs: int = WIDTH) -> str:
        weight, bias = self.weight(f"{name}.weight", outputs, inputs), self.weight(f"{name}.bias", outputs)
        result = self.op("Gemm", rows, weight, bias, transB=1)
        if not ADAPTED.fullmatch(name):
            return result
        down, up = f"{name}.down", f"{name}.up"
        self.adapter_inputs |= {down: [inputs, "rank"], up: ["rank", outputs]}
        return self.op("Gemm", self.op("MatMul", rows, down), up, result)

    def normalise(self, rows: str, name: str) -> str:
        scale, bias = self.weight(f"{name}.LayerNorm.weight", WIDTH), self.weight(f"{name}.LayerNorm.bias", WIDTH)
        return self.op("LayerNormalization", rows, scale, bias, epsilon=1e-7)

    def by_head(self, rows: str) -> str:
        return self.op("Transpose", self.op("Reshape", rows, [-1, HEADS, HEAD_WIDTH]), perm=[1, 0, 2])

    def dot(self, left: str, right: str) -> str:
        """For each head, every row of `left` times every row of `right`."""
        return self.op("MatMul", left, self.op("Transpose", right, perm=[0, 2, 1]))

    def cut(self, value: str, start: Any, stop: Any, axis: int) -> str:
        return self.op("Slice", value, start, stop, [axis])


def bucket_of_each_distance() -> np.ndarray:
    """The position embedding's row for each distance from -511 to 511: exact nearby, logarithmic further off."""
    distance = np.arange(1 - MAX_TOKENS, MAX_TOKENS)
    near = BUCKETS // 2
    far = np.ceil(np.log(np.maximum(abs(distance), near) / near) / np.log((MAX_TOKENS - 1) / near) * (near - 1)) + near
    return np.where(abs(distance) <= near, distance, np.sign(distance) * far).astype(np.int32) + BUCKETS


def relative_positions(g: Graph) -> tuple[str, str, str]:
    """The range of buckets in use, and each (head, query, key)'s bucket counted from the start of that range."""
    distances = g.op("Sub", g.op("Unsqueeze", "places", [1]), "places")
    buckets = g.op("Gather", bucket_of_each_distance(), g.op("Add", distances, MAX_TOKENS - 1))
    lowest, highest = (g.op("Reshape", g.op(extreme, buckets), [1]) for extreme in ("ReduceMin", "ReduceMax"))
    start, last = (g.op("Cast", bound, to=TensorProto.INT64) for bound in (lowest, highest))
    return start, g.op("Add", last, 1), g.op("Expand", g.op("Sub", buckets, lowest), [HEADS, 1, 1])


def pair_bounds(g: Graph) -> tuple[str, str]:
    """Where each pair starts, and what to add to the attention between any two tokens so that none crosses pairs."""
    is_first = g.op("Equal", "places", 0)
    pair = g.op("CumSum", g.op("Cast", is_first, to=TensorProto.INT64), 0)
    mask = g.op("Where", g.op("Equal", g.op("Unsqueeze", pair, [1]), pair), np.float32(0), np.float32(-1e9))
    return g.op("Reshape", g.op("NonZero", is_first), [-1]), mask


def attend(
    g: Graph, name: str, askers: str, tokens: str, positions: str, start: str, stop: str, buckets: str, mask: str
) -> str:
    """Disentangled attention from the rows `askers` to the rows `tokens`."""

    def queries(rows: str) -> str:
        return g.by_head(g.op("Mul", g.linear(rows, f"{name}.query_proj"), np.float32(SCORE_SCALE)))

    def keys(rows: str) -> str:
        return g.by_head(g.linear(rows, f"{name}.key_proj"))

    query, key, value = queries(askers), keys(tokens), g.by_head(g.linear(tokens, f"{name}.value_proj"))
    position_query, position_key = g.cut(queries(positions), start, stop, 1), g.cut(keys(positions), start, stop, 1)
    to_position = g.op("GatherElements", g.dot(query, position_key), buckets, axis=2)
    from_position = g.op("GatherElements", g.dot(position_query, key), buckets, axis=1)
    scores = g.op("Add", g.op("Add", g.dot(query, key), to_position), from_position)
    mixed = g.op("MatMul", g.op("Softmax", g.op("Add", scores, mask)), value)
    return g.op("Reshape", g.op("Transpose", mixed, perm=[1, 0, 2]), [-1, WIDTH])


def build(g: Graph) -> onnx.ModelProto:
    ids = g.op("Reshape", "input_ids", [-1])
    words = g.op("Gather", g.stored("deberta.embeddings.word_embeddings.weight", VOCABULARY, WIDTH), ids)
    tokens = g.normalise(g.op("Cast", words, to=TensorProto.FLOAT), "deberta.embeddings")
    positions = g.normalise(g.weight("deberta.encoder.rel_embeddings.weight", 2 * BUCKETS, WIDTH), "deberta.encoder")
    start, stop, buckets = relative_positions(g)
    firsts, mask = pair_bounds(g)
    for layer in range(LAYERS):
        name, askers = f"deberta.encoder.layer.{layer}", tokens
        if layer == LAYERS - 1:
            askers, mask = g.op("Gather", tokens, firsts), g.op("Gather", mask, firsts)
            buckets = g.op("Gather", buckets, firsts, axis=1)
        attended = attend(g, f"{name}.attention.self", askers, tokens, positions, start, stop, buckets, mask)
        attended = g.linear(attended, f"{name}.attention.output.dense")
        tokens = g.normalise(g.op("Add", attended, askers), f"{name}.attention.output")
        inner = g.op("Gelu", g.linear(tokens, f"{name}.intermediate.dense", outputs=INNER_WIDTH))
        fed = g.linear(inner, f"{name}.output.dense", inputs=INNER_WIDTH)
        tokens = g.normalise(g.op("Add", fed, tokens), f"{name}.output")
    pooled = g.op("Gelu", g.linear(tokens, "pooler.dense"))
    g.op("Identity", g.linear(pooled, "classifier", outputs=3), output="logits")
    graph = helper.make_graph(
        g.nodes,
        "entailment",
        [
            helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"]),
            helper.make_tensor_value_info("places", TensorProto.INT64, ["tokens"]),  # Within each token's own pair.
            *(
                helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
                for name, shape in g.adapter_inputs.items()
            ),
        ],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["pairs", 3])],
        list(g.tensors.values()),
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=9)


def largest_error(graph: bytes, folder: Path) -> float:
    """The largest gap between this graph's logits and transformers', on random inputs of several lengths."""
    import onnxruntime
    import torch
    from safetensors.numpy import load_file
    from transformers import AutoModelForSequenceClassification

    reference = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32).eval()
    tensors = load_file(folder / "model.safetensors")
    del tensors["deberta.embeddings.position_ids"]
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(tensor) for tensor in tensors.values()]
    options = onnxruntime.SessionOptions()
    options.add_external_initializers(list(tensors), values)
    session = onnxruntime.InferenceSession(graph, options)
    adapter_shapes = {wanted.name: wanted.shape for wanted in session.get_inputs()[2:]}
    no_adapter = {
        name: np.zeros([1 if size == "rank" else size for size in shape], np.float32)
        for name, shape in adapter_shapes.items()
    }
    generator, gaps = np.random.default_rng(0), []
    for lengths in ((3,), (20, 5, 41), (130, 9), (300,), (MAX_TOKENS,)):
        pairs = [generator.integers(1, 20_000, (1, length)) for length in lengths]
        with torch.no_grad():
            expected = np.concatenate([reference(torch.from_numpy(ids)).logits.numpy() for ids in pairs])
        inputs = {"input_ids": np.concatenate(pairs, axis=1), "places": np.concatenate(list(map(np.arange, lengths)))}
        inputs |= no_adapter
        gaps.append(abs(session.run(None, inputs)[0] - expected).max())
    return float(np.max(gaps))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds the publisher's config.json and model.safetensors")
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[1] / "src/moot/models/deberta.onnx")
    arguments = parser.parse_args()
    graph = build(Graph()).SerializeToString()
    error = largest_error(graph, arguments.folder)
    if not error < TOLERANCE:
        raise SystemExit(f"Logits differ from transformers' by {error:.1e}; nothing was written.")
    arguments.output.write_bytes(graph)
    print(f"Wrote {arguments.output} ({len(graph) / 1000:.0f} kB). Logits are within {error:.1e} of transformers'.")


if __name__ == "__main__":
    main()
