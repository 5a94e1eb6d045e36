import socket
from contextlib import closing
from http.client import HTTPConnection

import httpx
import pytest

from hippo import limits
from tests.rig.waiting import eventually


def test_every_route_but_health_and_the_page_needs_the_token(hippo):
    routes = [(method, path) for path, it in hippo.get("/openapi.json")["paths"].items() for method in it]
    routes = [route for route in [*routes, ("get", "/openapi.json")] if route[1] not in ("/health", "/")]
    answers = {hippo.http.request(*route, headers={"Authorization": ""}).status_code for route in routes}
    assert 401 in answers and answers <= {401, 429}
    assert httpx.get(f"{hippo.url}/health", trust_env=False).status_code == 200


@pytest.mark.parametrize(
    "header", [{"Host": "rebound.example"}, {"Origin": "https://page.example"}, {"Origin": "null"}]
)
def test_a_web_page_cannot_reach_the_api(hippo, header):
    for path in ("/health", "/api/memories"):
        assert hippo.http.get(path, headers=header).status_code == 403


def test_a_sign_in_code_works_once_and_only_for_signing_in(hippo):
    code = {"Authorization": f"Bearer {hippo.call('POST', '/api/sign-in-codes')['code']}"}
    assert hippo.http.get("/api/memories", headers=code).is_client_error
    assert hippo.http.post("/api/sign-in", headers=code).json() == {"token": hippo.token}
    assert hippo.http.post("/api/sign-in", headers=code).is_client_error


def test_a_flood_of_wrong_tokens_is_slowed_and_the_right_one_is_not(hippo):
    request = b"GET /api/todos HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer wrong\r\n\r\n"
    with socket.create_connection(("127.0.0.1", hippo.port)) as connection:
        connection.sendall(request * 999 + request.replace(b"\r\n\r\n", b"\r\nConnection: close\r\n\r\n"))
        assert b"429 Too Many" in connection.makefile("rb").read()
    assert hippo.get("/api/todos")["total"] == 0
    eventually(lambda: hippo.http.get("/api/todos", headers={"Authorization": ""}).status_code == 401)


def test_a_device_cannot_make_tokens(hippo):
    device = {"Authorization": f"Bearer {hippo.call('POST', '/api/devices', {'name': 'laptop'})['token']}"}
    assert hippo.http.get("/api/memories", headers=device).status_code == 200
    assert hippo.http.post("/api/devices", json={"name": "more"}, headers=device).status_code == 403


def test_a_body_past_the_limit_is_refused_before_it_is_read(hippo):
    with socket.create_connection(("127.0.0.1", hippo.port)) as connection:
        head = f"POST /hooks HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {hippo.token}\r\n"
        connection.sendall(f"{head}Content-Length: {limits.BODY_BYTES + 1}\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize("in_chunks", [False, True])
def test_a_client_that_sends_all_of_such_a_body_can_read_the_refusal(hippo, in_chunks):
    megabytes = [b" " * 2**20] * 40
    with closing(HTTPConnection("127.0.0.1", hippo.port)) as connection:
        headers = {"Authorization": f"Bearer {hippo.token}", "Connection": "close"}
        connection.request("POST", "/api/memories", megabytes if in_chunks else b"".join(megabytes), headers)
        answer = connection.getresponse()
        assert (answer.status, b"16 MB" in answer.read()) == (413, True)


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("/api/memories", "{", "not JSON"),
        ("/api/memories", "[" * 70 + "]" * 70, "nested"),
        ("/api/memories", "[" * 100_000, "nested"),
        ("/api/memories", "[" + "0," * 300_000 + "0]", "values"),
        ("/api/memories", "[" + "{}," * 300_000 + "never parsed", "values"),
        ("/api/memories", "[" + '[["\\\\"]],' * 100_000 + "never parsed", "values"),
        ("/api/memories", "{" + "".join(f'"k{n}": 0,' for n in range(25_000)) + '"text": "a"}', "keys"),
        ("/api/memories", '{"text": " "}', "blank"),
        ("/api/memories", '{"text": "a", "tag": []}', "tag"),
        ("/api/memories", '{"text": "a", "created_at": "01/02/2026"}', "created_at"),
        ("/api/memories", '[{"text": "fine"}, {"text": 3}]', "1.text"),
        ("/api/memories", '{"text": "%s"}' % ("a" * 50_001), "50000"),
        ("/api/memories", "[" + ",".join(['{"text": "a"}'] * 1001) + "]", "1000"),
        ("/hooks", "[]", "object"),
        ("/hooks", '{"hook_event_name": "Stop"}', "session_id"),
        ("/hooks", '{"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": 1}', "prompt"),
    ],
    ids=lambda value: value[:24],
)
def test_a_malformed_request_names_the_cause_and_stores_nothing(hippo, path, body, cause):
    answer = hippo.http.post(path, content=body)
    assert answer.is_client_error
    assert cause in answer.json()["detail"]
    assert hippo.get("/api/memories")["total"] == 0


def test_what_only_looks_like_json_inside_a_text_counts_towards_no_limit(hippo):
    body = '{"a":[,\\"' * 90_000
    assert hippo.call("POST", "/api/imports", {"name": "a.md", "text": body, "dry_run": True})["added"] == 1
