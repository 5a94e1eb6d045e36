"""Turns a BERT checkpoint into an int8 ONNX model, for models published without one."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

_FUSED = "com.microsoft"
# Seven bits: processors without VNNI overflow when they multiply full eight-bit weights.
_WEIGHT_RANGE = 63


def convert(folder: Path, target: Path) -> None:
    """Write the checkpoint in `folder` to `target`, as a model that gives one vector a token."""
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    weights = load_file(folder / "model.safetensors")
    graph = _Graph({name.removeprefix("bert."): value for name, value in weights.items()}, config)
    onnx.save(graph.build(), target)


class _Graph:
    def __init__(self, weights: dict[str, NDArray[Any]], config: dict[str, Any]) -> None:
        self._weights = weights
        self._config = config
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def build(self) -> onnx.ModelProto:
        mask = self._op("Cast", "attention_mask", to=TensorProto.INT32)
        hidden = self._embeddings()
        for layer in range(self._config["num_hidden_layers"]):
            hidden = self._layer(f"encoder.layer.{layer}", hidden, mask)
        inputs = [
            helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"])
            for name in ("input_ids", "attention_mask", "token_type_ids")
        ]
        output = helper.make_tensor_value_info(hidden, TensorProto.FLOAT, None)
        return helper.make_model(
            helper.make_graph(self._nodes, "bert", inputs, [output], self._constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
            ir_version=8,
        )

    def _embeddings(self) -> str:
        table = self._weight("embeddings.word_embeddings.weight")
        scales = np.abs(table).max(axis=1, keepdims=True).clip(1e-9) / 127
        rows = self._constant(np.rint(table / scales).astype(np.int8))
        words = self._op(
            "Mul",
            self._op("Cast", self._op("Gather", rows, "input_ids"), to=TensorProto.FLOAT),
            self._op("Gather", self._constant(scales), "input_ids"),
        )
        kinds = self._op("Gather", self._stored("embeddings.token_type_embeddings.weight"), "token_type_ids")
        positions = self._op(
            "Slice",
            self._stored("embeddings.position_embeddings.weight"),
            self._constant(np.array([0])),
            self._op("Shape", "input_ids", start=1),
        )
        return self._add_and_norm("embeddings", self._op("Add", words, positions), kinds)

    def _layer(self, name: str, hidden: str, mask: str) -> str:
        query, key, value = (
            self._dense(f"{name}.attention.self.{part}", hidden) for part in ("query", "key", "value")
        )
        heads = self._config["num_attention_heads"]
        attended = self._op("MultiHeadAttention", query, key, value, "", mask, domain=_FUSED, num_heads=heads)
        attended = self._dense(f"{name}.attention.output.dense", attended)
        hidden = self._add_and_norm(f"{name}.attention.output", attended, hidden)
        wide = self._op("Gelu", self._dense(f"{name}.intermediate.dense", hidden), domain=_FUSED)
        return self._add_and_norm(f"{name}.output", self._dense(f"{name}.output.dense", wide), hidden)

    def _dense(self, name: str, source: str) -> str:
        weight = self._weight(f"{name}.weight").T
        scales = np.abs(weight).max(axis=0).clip(1e-9) / _WEIGHT_RANGE
        return self._op(
            "DynamicQuantizeMatMul",
            source,
            self._constant(np.rint(weight / scales).astype(np.int8)),
            self._constant(scales),
            "",
            self._stored(f"{name}.bias"),
            domain=_FUSED,
        )

    def _add_and_norm(self, name: str, source: str, skipped: str) -> str:
        return self._op(
            "SkipLayerNormalization",
            source,
            skipped,
            self._stored(f"{name}.LayerNorm.weight"),
            self._stored(f"{name}.LayerNorm.bias"),
            domain=_FUSED,
            epsilon=self._config["layer_norm_eps"],
        )

    def _weight(self, name: str) -> NDArray[np.float32]:
        return self._weights[name].astype(np.float32)

    def _stored(self, name: str) -> str:
        return self._constant(self._weight(name))

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def _op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name
