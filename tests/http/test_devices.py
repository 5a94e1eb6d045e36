import re

import pytest

from benchmarks.rig import payload


@pytest.fixture
def limited(hippo):
    token = hippo.call("POST", "/api/devices", {"name": "laptop", "limited": True})["token"]

    def ask(method, path, token=token, **more):
        return hippo.http.request(method, path, headers={"Authorization": f"Bearer {token}"}, **more)

    return ask


def test_a_limited_token_remembers_recalls_and_forgets_but_does_not_purge(hippo, limited):
    assert [it["limited"] for it in hippo.get("/api/devices")["items"]] == [True]
    note = payload("UserPromptSubmit", prompt="Note to self (everywhere): the kettle is red")
    assert "Noted" in limited("POST", "/hooks", content=note).text
    [kettle] = limited("GET", "/api/memories?q=kettle").json()["items"]
    path = f"/api/memories/{kettle['id']}"
    for query in ("purge=true", "purge=1", "purge=Yes", "purge=false&purge=on", "%70urge=t"):
        assert limited("DELETE", f"{path}?{query}").status_code == 403
    assert limited("DELETE", f"{path}?purge=False").is_success
    assert limited("POST", f"{path}/restore").json()["text"] == "the kettle is red"


def test_a_limited_token_neither_moves_data_nor_changes_how_hippo_works(hippo, limited):
    paths = hippo.get("/openapi.json")["paths"]
    closed = [
        (method.upper(), re.sub(r"{\w+}", "1", path))
        for path, methods in paths.items()
        for method in methods
        if re.search("export|import|backup|device|purge", path)
        or (
            method != "get"
            and re.search("listener|project|setting|session|sources", path)
            and "arrival" not in path
        )
    ]
    assert len(closed) > 10
    assert [it for it in closed if limited(*it).status_code != 403] == []


def test_the_command_line_makes_and_marks_a_limited_token(hippo):
    assert hippo.cli("device", "add", "laptop", "--limited").returncode == 0
    assert ", limited" in hippo.cli("device", "list").stdout


def test_a_page_signed_in_by_a_limited_token_is_limited_too(limited):
    token = limited("POST", "/api/sign-in", limited("POST", "/api/sign-in-codes").json()["code"]).json()[
        "token"
    ]
    assert limited("GET", "/api/todos", token).is_success
    assert "limited" in limited("GET", "/api/export", token).json()["detail"]


def test_a_limited_tokens_hook_merges_no_project_and_the_owners_does(hippo):
    token = hippo.call("POST", "/api/devices", {"name": "laptop", "limited": True})["token"]
    for name, headers in (("shop", {"Authorization": f"Bearer {token}"}), ("till", {})):
        former, project = f"example.org/Team/{name}", f"example.org/team/{name}"
        note = hippo.remember("We close at six", project=former)
        names = {"X-Hippo-Project": project, "X-Hippo-Former-Project": former}
        hippo.http.post("/hooks", content=payload("SessionStart"), headers=names | headers).raise_for_status()
        assert hippo.get(f"/api/memories/{note}")["project"] == (former if headers else project)
