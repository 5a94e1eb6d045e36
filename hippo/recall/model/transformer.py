"""A tokenizer and its ONNX model. Safe to call from several threads at once."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
import tokenizers
from numpy.typing import NDArray

from hippo.recall.model.files import TOKENIZER, WEIGHTS

Floats = NDArray[np.float32]


class Transformer:
    def __init__(self, folder: Path) -> None:
        tokenizers.set_max_threads(1)
        self._tokenizer = tokenizers.Tokenizer.from_file(str(folder / TOKENIZER)).compile()
        options = onnxruntime.SessionOptions()
        # Our own threads share out the cores: a pool here would spin, and an arena never shrinks.
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        options.enable_mem_pattern = False
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            str(folder / WEIGHTS), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [source.name for source in self._session.get_inputs()]
        self._output = self._session.get_outputs()[0].name

    def encode(self, text: str, max_tokens: int) -> list[int]:
        cut = tokenizers.Truncation(max_length=max_tokens)
        encoded = self._tokenizer.encode(text, padding=None, truncation=cut, encode_special_tokens=True)
        return list(encoded.ids)

    def vocabulary(self) -> dict[str, int]:
        return dict(self._tokenizer.get_vocab())

    def spell(self, ids: Sequence[int]) -> list[str]:
        return list(self._tokenizer.decode_tokens(list(ids)))

    def run(self, ids: Sequence[Sequence[int]]) -> Floats:
        """A vector for each token of each text. The batch is padded to its longest text."""
        shape = len(ids), max(map(len, ids))
        feed = {name: np.zeros(shape, np.int64) for name in ("input_ids", "attention_mask", "token_type_ids")}
        for row, tokens in enumerate(ids):
            feed["input_ids"][row, : len(tokens)] = tokens
            feed["attention_mask"][row, : len(tokens)] = 1
        output: Floats = self._session.run([self._output], {name: feed[name] for name in self._inputs})[0]
        return output
