import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import save_file

from hippo.errors import SetupError
from hippo.host.bert_graph import convert
from hippo.host.model_fetch import REVISIONS, pooling_of
from hippo.host.models import ensure_models, missing_models
from hippo.recall.model.embedder import Embedder
from hippo.recall.model.files import TOKENIZER, WEIGHTS
from hippo.recall.model.transformer import Transformer
from hippo.settings import Settings


def test_cached_models_need_no_network(files, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert missing_models(Settings(home=tmp_path)) == []
    assert ensure_models(Settings(home=tmp_path)) == files


def test_a_damaged_model_is_named_and_not_kept(files, tmp_path, monkeypatch):
    monkeypatch.setenv("HIPPO_CACHE", str(tmp_path / "cache"))
    shutil.copy(files.embedding / TOKENIZER, tmp_path)
    (tmp_path / WEIGHTS).write_bytes((files.embedding / WEIGHTS).read_bytes()[:1000])
    settings = Settings(home=tmp_path, embedding_model=str(tmp_path))
    with pytest.raises(SetupError, match="did not finish"):
        ensure_models(settings)
    assert str(tmp_path) in missing_models(settings)


def test_a_converted_checkpoint_reads_context_and_ignores_padding(files, tmp_path):
    width, random = 32, np.random.default_rng(0)
    shapes = {
        f"embeddings.{kind}_embeddings.weight": (50, width) for kind in ("word", "position", "token_type")
    }
    layer = "encoder.layer.0"
    attention = [f"attention.self.{part}" for part in ("query", "key", "value")]
    for name in (*attention, "attention.output.dense", "intermediate.dense", "output.dense"):
        shapes |= {f"{layer}.{name}.weight": (width, width), f"{layer}.{name}.bias": (width,)}
    weights = {name: random.normal(0, 0.2, shape).astype(np.float32) for name, shape in shapes.items()}
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        weights[f"{name}.LayerNorm.weight"] = np.ones(width, np.float32)
        weights[f"{name}.LayerNorm.bias"] = np.zeros(width, np.float32)
    save_file(weights, tmp_path / "model.safetensors")
    config = {"num_hidden_layers": 1, "num_attention_heads": 4, "layer_norm_eps": 1e-12}
    (tmp_path / "config.json").write_text(json.dumps(config))
    shutil.copy(files.embedding / TOKENIZER, tmp_path)

    convert(tmp_path, tmp_path / WEIGHTS)

    model = Transformer(tmp_path)
    [alone] = model.run([[1, 2, 3]])
    padded, other = model.run([[1, 2, 3], [1, 7, 8, 9, 10]])
    assert np.abs(padded[:3] - alone).max() < 0.1 < np.abs(other[0] - alone[0]).max()


def test_an_e5_model_reads_cues_and_memories_under_their_own_prefixes(files, tmp_path):
    shutil.copytree(files.embedding, folder := tmp_path / "multilingual-e5-small-0")
    prefixed, plain = Embedder(folder), Embedder(files.embedding)
    for read, prefix in ((prefixed.read, "query: "), (prefixed.read_memories, "passage: ")):
        [reading], [expected] = read(["grey cat"]), plain.read([f"{prefix}grey cat"])
        assert reading.words == ["grey", "cat"] and np.allclose(reading.vector, expected.vector)


@pytest.mark.parametrize(
    ("config", "pooling"),
    [
        ({}, "mean"),
        ({"pooling_mode": "cls"}, "first"),
        ({"pooling_mode": ["mean"]}, "mean"),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, "first"),
    ],
)
def test_a_models_pooling_is_read_in_the_old_form_and_the_new(config, pooling):
    assert pooling_of(config, "a/b") == pooling


def test_a_model_that_pools_in_another_way_is_refused():
    with pytest.raises(SetupError, match="pools by lasttoken"):
        pooling_of({"pooling_mode": "lasttoken"}, "a/b")


def test_the_default_model_is_pinned():
    assert Settings.model_fields["embedding_model"].default in REVISIONS
