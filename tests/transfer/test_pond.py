import json

import pytest

from hippo.errors import InvalidError
from tests.rig.databases import sql
from tests.transfer.rig import counts, imported, memories, texts

# Pond's `embedding` is a pgvector column, which a plain Postgres lacks. It is never read.
TENANT = """CREATE SCHEMA {0}; CREATE TABLE {0}.memories (
  id SERIAL PRIMARY KEY, content TEXT NOT NULL CHECK (length(content) <= 7500),
  content_tsv TSVECTOR GENERATED ALWAYS AS (to_tsvector('english', content)) STORED,
  embedding REAL[] DEFAULT array_fill(0.1, ARRAY[768]), forgotten BOOLEAN DEFAULT FALSE, metadata JSONB)"""


@pytest.fixture
def pond(databases):
    url = databases.new(migrated=False)
    sql(url, TENANT.format("cortex"))
    return url


def add(url, content, forgotten=False, tenant="cortex", **metadata):
    statement = f"INSERT INTO {tenant}.memories (content, forgotten, metadata) VALUES (%s, %s, %s)"
    sql(
        url, statement, content, forgotten, json.dumps({"created_at": "2025-03-04T05:06:07-08:00"} | metadata)
    )


def test_a_pond_keeps_its_times_tags_and_what_was_forgotten(hippo, pond):
    add(pond, "Sparkle stole the bread", tags=["cat"], entities=["Sparkle"])
    add(pond, "An embarrassing thing", forgotten=True)
    add(pond, "When was this?", created_at="once")
    report = imported(hippo, pond)
    assert counts(report) == (2, 0, 0, 1)
    assert report["skipped"][0]["where"] == "cortex.memories, id 3"
    [cat] = memories(hippo)
    assert (cat["created_at"], cat["tags"]) == ("2025-03-04T13:06:07Z", ["cat"])
    assert texts(hippo, "forgotten") == ["An embarrassing thing"]
    assert sql(hippo.database_url, "SELECT extra -> 'entities' FROM hippo.memories ORDER BY id")[0] == (
        ["Sparkle"],
    )


def test_a_second_run_takes_only_what_is_new_and_needs_only_to_read(hippo, pond):
    add(pond, "Sparkle stole the bread")
    add(pond, "An embarrassing thing", forgotten=True)
    imported(hippo, pond)
    hippo.call("DELETE", f"/api/memories/{memories(hippo)[0]['id']}")
    add(pond, "The bread is now kept in a tin")
    assert counts(imported(hippo, f"{pond}&options=-cdefault_transaction_read_only%3Don")) == (1, 0, 2, 0)
    assert texts(hippo) == ["The bread is now kept in a tin"]


def test_one_tenant_can_be_picked_and_no_password_is_kept(hippo, pond):
    sql(pond, TENANT.format('"Al pha"'))
    add(pond, "Cortex's own")
    add(pond, "Alpha's own", tenant='"Al pha"')
    imported(hippo, f"{pond}&password=swordfish", schema="Al pha")
    assert texts(hippo) == ["Alpha's own"]
    assert "swordfish" not in str(hippo.get("/api/imports"))
    assert counts(imported(hippo, pond)) == (1, 0, 1, 0)


def test_a_database_that_is_no_pond_is_refused_with_the_cause(hippo, pond):
    with pytest.raises(InvalidError, match="no table `memories`"):
        imported(hippo, hippo.database_url)
    with pytest.raises(InvalidError, match="does not exist"):
        imported(hippo, pond.replace("/test_", "/absent_"))
