import numpy as np

from hippo.recall.index import packed_vectors
from hippo.recall.index.postings import Postings
from hippo.recall.index.table import EXACT_ROWS, Index
from hippo.recall.model.embedder import unit
from hippo.recall.words import term_id
from hippo.store.records import EVERYWHERE, Scope
from hippo.store.vectors import NOTE, Filing


def filled(vectors, project=lambda at: None):
    index = Index(vectors.shape[1])
    packed = [packed_vectors.pack(vector[None], [[]]) for vector in vectors]
    index.add([Filing(at, 1, project(at), 0, 0, it) for at, it in enumerate(packed)])
    return index


def test_the_rough_cut_keeps_the_exact_nearest_of_a_large_index():
    random = np.random.default_rng(0)
    subjects = random.normal(size=(200, 384))
    vectors = unit(subjects[random.integers(200, size=3 * EXACT_ROWS)] + random.normal(size=(1, 384)))
    vectors = unit(vectors + 0.05 * random.normal(size=vectors.shape)).astype(np.float32)
    index = filled(vectors[20:])
    for cue in vectors[:20]:
        exact = np.argsort(-vectors[20:] @ cue)[:10]
        assert set(exact) <= set(index.nearest(cue, index.visible(EVERYWHERE), 36))


def test_rows_added_since_a_mask_was_made_are_out_of_its_sight():
    vectors = unit(np.random.default_rng(0).normal(size=(2 * EXACT_ROWS, 384))).astype(np.float32)
    index, blob = filled(vectors), packed_vectors.pack(vectors[:1], [["otter"]])
    visible = index.visible(EVERYWHERE)
    index.add([Filing(10**6, 1, None, 0, NOTE, blob)])
    assert [len(it) for it in index.holding([term_id("otter")], visible)] == [0]
    assert len(index.holding_any([term_id("otter")], visible)) == 0
    assert list(index.nearest(vectors[0], visible, 1)) == [0]
    assert list(index.holding_any([term_id("otter")], index.visible(EVERYWHERE))) == [len(vectors)]


def test_other_projects_and_erased_rows_are_out_of_sight():
    vectors = unit(np.random.default_rng(0).normal(size=(6, 384))).astype(np.float32)
    index = filled(vectors, lambda at: [None, "shop", "blog"][at % 3])
    index.erase([3])
    assert sorted(index.nearest(vectors[2], index.visible(Scope("shop")), 10)) == [0, 1, 4]
    assert index.size == 5 and not index.vectors(np.array([3])).any()


def test_postings_agree_with_a_plain_scan_after_adds_and_erasures():
    random = np.random.default_rng(0)
    held = [set(random.integers(20, size=4).tolist()) for _ in range(200)]
    postings = Postings()
    for row, term_ids in enumerate(held):
        postings.add(np.array(list(term_ids), np.uint32), np.full(len(term_ids), row))
    alive = random.random(200) < 0.7
    postings.keep(alive)
    expected = [[row for row in range(200) if term in held[row] and alive[row]] for term in range(21)]
    assert [rows.tolist() for rows in postings.rows(range(21))] == expected
