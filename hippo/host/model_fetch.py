"""Fetch one model and make it ready to load. Runs as a child process of `hippo.host.models`."""

import asyncio
import json
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from huggingface_hub import hf_hub_download, model_info
from rattler import Channel, Client
from rattler.package_streaming import download_and_extract

from hippo.errors import SetupError
from hippo.files import locked
from hippo.host.bert_graph import convert
from hippo.host.cache import reporting_to_parent
from hippo.recall.model.calibration import Calibration
from hippo.recall.model.embedder import Embedder, prefixes_by_name
from hippo.recall.model.files import NAMES_MODEL, RECIPE, TOKENIZER, WEIGHTS
from hippo.recall.names.lexicon import write_dictionary

# The smallest and fastest first.
ONNX_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx")
CHECKPOINT = "model.safetensors"
PLAIN_ONNX_FILES = ("onnx/model.onnx", "model.onnx")
SPACY_BUILD = "3.8.0-pyhd8ed1ab_0"
SPACY_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"
# The gate was fitted with this revision. Any other model is fetched as it is today.
REVISIONS = {"Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9"}

Source = Callable[[str], Path | None]


def fetch(folder: Path, name: str) -> None:
    with locked(Path(f"{folder}.lock")):
        if folder.is_dir():
            return
        scratch = Path(f"{folder}.partial")
        shutil.rmtree(scratch, ignore_errors=True)
        print(f"Fetching {name}", file=sys.stderr)
        try:
            prepare = _prepare_spacy if name == NAMES_MODEL else _prepare_transformer
            prepare(name, scratch).rename(folder)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _prepare_spacy(name: str, scratch: Path) -> Path:
    """The package is only data, so it is unpacked and not installed."""
    url = f"{Channel('conda-forge').base_url.rstrip('/')}/noarch/{name}-{SPACY_BUILD}.conda"
    digest, _ = asyncio.run(download_and_extract(Client(), url, scratch))
    if digest.hex() != SPACY_SHA256:
        raise ValueError("what arrived has the wrong checksum")
    ready = next(scratch.rglob("config.cfg")).parent
    write_dictionary(ready)
    return ready


def _prepare_transformer(name: str, scratch: Path) -> Path:
    source = _folder(Path(name)) if Path(name).is_absolute() else _hub(name, scratch / "download")
    ready = scratch / "ready"
    ready.mkdir(parents=True)
    pooling = pooling_of(_read(source("1_Pooling/config.json")), name)
    tokenizer = source(TOKENIZER)
    if tokenizer is None:
        raise SetupError(f"{name} has no {TOKENIZER}. Set embedding_model to a sentence embedding model.")
    shutil.copyfile(tokenizer, ready / TOKENIZER)

    is_bert = _read(source("config.json")).get("model_type") == "bert"
    choices = (*ONNX_FILES, *([CHECKPOINT] if is_bert else []), *PLAIN_ONNX_FILES)
    weights = next(filter(None, map(source, choices)), None)
    if weights is None:
        raise SetupError(f"{name} has no onnx/model.onnx and is not a BERT checkpoint. Choose another model.")
    if weights.name == CHECKPOINT:
        convert(weights.parent, ready / WEIGHTS)
    else:
        shutil.copyfile(weights, ready / WEIGHTS)

    prefixes = _read(source("config_sentence_transformers.json")).get("prompts") or prefixes_by_name(name)
    (ready / RECIPE).write_text(json.dumps({"pooling": pooling, "prefixes": prefixes}))
    Calibration.load(ready, Embedder(ready))  # A damaged model fails here, and is not kept.
    return ready


def pooling_of(config: dict[str, object], name: str) -> str:
    """sentence-transformers 6 names the mode. Earlier versions have a flag for each."""
    flags = [key.removeprefix("pooling_mode_") for key in config if "_mode_" in key and config[key]]
    mode = config.get("pooling_mode") or flags or "mean"
    if mode in ("cls", ["cls"], ["cls_token"]):
        return "first"
    if mode in ("mean", ["mean"], ["mean_tokens"], "mean_sqrt_len_tokens", ["mean_sqrt_len_tokens"]):
        return "mean"
    raise SetupError(f"{name} pools by {mode}. Choose a model that pools by the mean or the first token.")


def _folder(folder: Path) -> Source:
    if not folder.is_dir():
        raise SetupError(f"There is no folder {folder}. Set embedding_model to a folder or a Hub name.")
    return lambda file: folder / file if (folder / file).is_file() else None


def _hub(name: str, downloads: Path) -> Source:
    info = model_info(name, revision=REVISIONS.get(name), timeout=30)
    listed = {file.rfilename for file in info.siblings or ()}

    def download(file: str) -> Path | None:
        if file not in listed:
            return None
        return Path(hf_hub_download(name, file, revision=info.sha, local_dir=downloads))

    return download


def _read(file: Path | None) -> dict[str, object]:
    return dict(json.loads(file.read_text(encoding="utf-8-sig"))) if file else {}


if __name__ == "__main__":
    with reporting_to_parent(sys.argv[2]):
        fetch(Path(sys.argv[1]), sys.argv[2])
