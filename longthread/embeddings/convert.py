"""Turns a BERT model's safetensors into an 8-bit ONNX graph and a table of word pieces, without torch."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

_FUSED = "com.microsoft"
# Seven bits: on processors without VNNI, sums of full 8-bit products saturate.
_WEIGHT_LEVELS = 63
_ROWS_AT_ONCE = 16384
# For this vocabulary, `tokenizers` takes a second and 300 MB to load; SentencePiece takes a fifth of each.
_XLM_R_SIZES = (250_002, 250_037)


def convert(fetch: Callable[[str], Path], folder: Path) -> None:
    """`fetch` gives the path of a file of a Sentence Transformers model."""
    config = json.loads(fetch("config.json").read_bytes())
    if config["model_type"] not in ("bert", "xlm-roberta"):
        raise ValueError(f"its type is {config['model_type']}")
    first_only = json.loads(fetch("1_Pooling/config.json").read_bytes())["pooling_mode_cls_token"]
    splitter = "sentencepiece.bpe.model" if config["vocab_size"] in _XLM_R_SIZES else "tokenizer.json"
    shutil.copyfile(fetch(splitter), folder / splitter)
    with safe_open(fetch("model.safetensors"), "np") as tensors:
        onnx.save(_Encoder(tensors, config).model(first_only), folder / "encoder.onnx")
        table = tensors.get_slice("embeddings.word_embeddings.weight")
        size = table.get_shape()[0]
        parts = [
            _quantize(table[start : min(start + _ROWS_AT_ONCE, size)], 127)
            for start in range(0, size, _ROWS_AT_ONCE)
        ]
    np.save(folder / "table.npy", np.concatenate([codes for codes, _ in parts]))
    np.save(folder / "scales.npy", np.concatenate([scales for _, scales in parts]))


def _quantize(rows: NDArray[Any], levels: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    rows = rows.astype(np.float32)
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-9) / levels
    return np.rint(rows / scales[:, None]).astype(np.int8), scales


class _Encoder:
    """Maps the `pieces` of several texts, end to end, to the states to be pooled (text, place, width).

    Only attention needs the texts side by side and padded. `grid` (text, place) lays the pieces out so,
    `cells` gives each piece's cell in it, and `places` its place in its text.
    """

    def __init__(self, tensors: Any, config: dict[str, Any]) -> None:
        self._tensors, self._config = tensors, config
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def model(self, first_only: bool) -> onnx.ModelProto:
        places = self._tensor("embeddings.position_embeddings.weight")
        if self._config["model_type"] == "xlm-roberta":
            places = places[self._config["pad_token_id"] + 1 :]
        places = places + self._tensor("embeddings.token_type_embeddings.weight")[0]
        states = self._add_and_normalize("pieces", self._node("Gather", places, "places"), "embeddings")
        for layer in range(self._config["num_hidden_layers"]):
            states = self._layer(states, f"encoder.layer.{layer}")
        states = self._node("Gather", states, "grid")
        if first_only:
            states = self._node("Gather", states, np.array([0], np.int64), axis=1)
        graph = helper.make_graph(
            self._nodes,
            "encoder",
            [
                helper.make_tensor_value_info("pieces", TensorProto.FLOAT, ["pieces", places.shape[1]]),
                helper.make_tensor_value_info("places", TensorProto.INT64, ["pieces"]),
                helper.make_tensor_value_info("cells", TensorProto.INT64, ["pieces"]),
                helper.make_tensor_value_info("grid", TensorProto.INT64, ["texts", "longest"]),
                helper.make_tensor_value_info("lengths", TensorProto.INT32, ["texts"]),
            ],
            [helper.make_tensor_value_info(states, TensorProto.FLOAT, None)],
            self._constants,
        )
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=9)

    def _layer(self, states: str, name: str) -> str:
        weight, scales, bias = self._linear(
            *(f"{name}.attention.self.{x}" for x in ("query", "key", "value"))
        )
        padded = self._node("Gather", states, "grid")
        codes, scale, zero = (f"{name}.{part}" for part in ("codes", "scale", "zero"))
        self._nodes.append(helper.make_node("DynamicQuantizeLinear", [padded], [codes, scale, zero]))
        attended = self._node(
            "QAttention",
            *(codes, weight, bias, scale, scales, "lengths", zero),
            domain=_FUSED,
            num_heads=self._config["num_attention_heads"],
        )
        attended = self._node("Gather", self._node("Flatten", attended, axis=2), "cells")
        attended = self._dense(attended, f"{name}.attention.output.dense")
        states = self._add_and_normalize(attended, states, f"{name}.attention.output")
        inner = self._node("Gelu", self._dense(states, f"{name}.intermediate.dense"), domain=_FUSED)
        return self._add_and_normalize(self._dense(inner, f"{name}.output.dense"), states, f"{name}.output")

    def _dense(self, states: str, name: str) -> str:
        weight, scales, bias = self._linear(name)
        return self._node("DynamicQuantizeMatMul", states, weight, scales, "", bias, domain=_FUSED)

    def _linear(self, *names: str) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        weight, bias = (np.concatenate([self._tensor(f"{x}.{y}") for x in names]) for y in ("weight", "bias"))
        codes, scales = _quantize(weight, _WEIGHT_LEVELS)
        return codes.T, scales, bias

    def _add_and_normalize(self, states: str, skipped: str, name: str) -> str:
        weight, bias = (self._tensor(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        total = self._node("Add", states, skipped)
        return self._node("LayerNormalization", total, weight, bias, epsilon=self._config["layer_norm_eps"])

    def _tensor(self, name: str) -> NDArray[np.float32]:
        return np.asarray(self._tensors.get_tensor(name), np.float32)

    def _node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        output = f"{operator}{len(self._nodes)}"
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(value, f"constant{len(self._constants)}"))
        return self._constants[-1].name
