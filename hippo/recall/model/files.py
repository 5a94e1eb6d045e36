"""Where the prepared models are. `hippo.host.models` fills these folders."""

from dataclasses import dataclass
from pathlib import Path

NAMES_MODEL = "spacy-model-en_core_web_sm"
WEIGHTS = "model.onnx"
TOKENIZER = "tokenizer.json"
RECIPE = "recipe.json"
DICTIONARY = "dictionary.npy"


@dataclass(frozen=True, slots=True)
class ModelFiles:
    embedding_name: str
    embedding: Path
    names: Path
    gate: Path | None = None
    """Weights to use in place of the shipped ones."""
