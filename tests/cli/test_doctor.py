import psycopg

from tests.rig.databases import sql
from tests.rig.waiting import eventually


def test_doctor_and_why_say_how_many_memories_wait_to_be_indexed(hippo):
    with psycopg.connect(hippo.database_url) as holder:
        holder.execute("LOCK hippo.vectors IN SHARE MODE")  # No vector can be stored until this ends.
        sql(
            hippo.database_url, "INSERT INTO hippo.memories (text) VALUES ('The kiln is hot'), ('Gas is off')"
        )
        eventually(lambda: hippo.get("/api/stats")["waiting"] == 2)
        assert "2 memories wait to be indexed" in hippo.cli("doctor").stdout
        assert "2 memories are waiting" in hippo.cli("why", "is the kiln hot?").stdout
    eventually(lambda: hippo.get("/api/stats")["indexed"] == 2)
    assert hippo.get("/api/stats")["waiting"] == 0
