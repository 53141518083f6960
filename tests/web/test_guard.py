"""What a server on the open internet, or on someone's laptop, has to turn away."""

import asyncio
import signal
import time
from contextlib import ExitStack
from socket import create_connection

import httpx
import pytest
from starlette.testclient import TestClient
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from descent_lab.errors import Refusal
from descent_lab.server import limits
from descent_lab.server.admission import SMALL_BYTES, Admission
from descent_lab.server.application import create_app
from descent_lab.server.scheduler import Scheduler
from descent_lab.server.statuses import status_of
from descent_lab.settings import Settings
from tests.servers import serving
from tests.web.test_stream import ENDLESS, send, until


@pytest.mark.parametrize(
    ("headers", "allowed"),
    [
        ({}, True),
        ({"origin": "http://localhost:8000", "host": "localhost:8000"}, True),
        ({"origin": "https://lab.example", "host": "lab.example"}, True),
        ({"origin": "https://lab.example", "x-forwarded-host": "lab.example"}, True),
        ({"origin": "https://other.example", "host": "localhost:8000"}, False),
        ({"origin": "http://localhost:3000", "host": "localhost:8000"}, False),
        ({"origin": "null"}, False),
        ({"origin": "http://rebound.example:8000", "host": "rebound.example:8000"}, False),
    ],
)
def test_only_the_servers_own_page_may_post(client, headers, allowed):
    assert client.post("/api/runs", json={}, headers=headers).status_code == (
        200 if allowed else 403
    )
    upload = client.post("/api/tables", files={"file": ("a.csv", b"x,y\n1,2\n")}, headers=headers)
    assert upload.is_success == allowed


def test_only_named_sites_may_call_from_a_browser(client, tmp_path, monkeypatch):
    def preflight(to, origin):
        headers = {"origin": origin, "access-control-request-method": "POST"}
        headers["access-control-request-headers"] = "content-type"
        return to.options("/api/runs", headers=headers).headers.get("access-control-allow-origin")

    site = "https://course.example"
    assert preflight(client, site) is None
    monkeypatch.setenv("DESCENT_LAB_ALLOWED_ORIGINS", "HTTPS://Course.example:443/, http://a.b:30")
    with TestClient(create_app(Settings(data_dir=tmp_path))) as opened:
        assert [preflight(opened, one) for one in (site, "http://a.b:30")] == [
            site,
            "http://a.b:30",
        ]
        for body, status in (({}, 200), ({"seed": -1}, 422)):
            answer = opened.post("/api/runs", json=body, headers={"origin": site})
            assert answer.status_code == status
            assert answer.headers["access-control-allow-origin"] == site
        with opened.websocket_connect("/api/stream", headers={"origin": site}) as socket:
            socket.send_json({"type": "start"})
            assert socket.receive_json()["type"] == "started"
        for other in ("http://course.example", "https://course.example.org", "http://a.b", "null"):
            assert preflight(opened, other) is None
            assert opened.post("/api/runs", json={}, headers={"origin": other}).status_code == 403


@pytest.mark.parametrize("site", ["*", "course.example", "https://*.example", "https://a.b/week1"])
def test_a_site_that_no_browser_would_name_is_refused(site):
    with pytest.raises(ValueError, match="Give each site whole"):
        Settings(allowed_origins=site)


def test_another_sites_page_cannot_open_a_socket(server):
    with pytest.raises(InvalidStatus, match="403"):
        connect(server.stream, origin="https://other.example")
    with connect(server.stream, origin=server.url) as socket:
        send(socket, "start")
        assert until(socket, "done")


def test_the_page_may_load_only_from_its_own_server(client):
    assert "default-src 'self';" in client.get("/").headers["content-security-policy"]


@pytest.mark.parametrize("declared", [True, False])
def test_a_body_is_taken_just_below_the_limit_and_refused_above(server, declared):
    def status(size):
        body = b" " * (size - 2) + b"{}"
        content = body if declared else iter([body])
        return httpx.post(f"{server.url}/api/runs", content=content, timeout=60).status_code

    assert (status(limits.BODY_BYTES), status(limits.BODY_BYTES + 1)) == (200, 413)


def test_bodies_that_are_promised_and_never_sent_hold_no_memory(server):
    head = f"POST /api/runs HTTP/1.1\r\nHost: lab\r\nContent-Length: {limits.BODY_BYTES}\r\n"
    with ExitStack() as stack:
        for _ in range(10):
            idle = stack.enter_context(create_connection(("127.0.0.1", server.port)))
            idle.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
            assert b" 100 " in idle.recv(100)  # The route has begun to wait for the body.
        assert httpx.post(f"{server.url}/api/runs", json={}, timeout=60).status_code == 200


@pytest.mark.parametrize("route", ["runs", "lessons/check"])
def test_a_body_that_stops_arriving_is_given_up_on(tmp_path, monkeypatch, route):
    monkeypatch.setattr(limits, "BODY_SECONDS", 0.01)
    app = create_app(Settings(data_dir=tmp_path))

    async def half_a_body():
        yield b'{"seed":'
        await asyncio.Event().wait()

    async def post():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as web:
            sent = web.post(f"http://lab/api/{route}", content=half_a_body())
            return await asyncio.wait_for(sent, 30)

    app.state.scheduler = Scheduler()
    assert asyncio.run(post()).status_code == 408
    assert not app.state.scheduler.admission.jobs and not app.state.scheduler.admission.memory


def test_a_message_is_taken_just_below_the_limit_and_refused_above(server):
    with connect(server.stream) as socket:
        socket.send('{"type": "start"}'.ljust(limits.MESSAGE_BYTES))
        assert until(socket, "done")
        with pytest.raises(ConnectionClosed):
            socket.send(" " * (limits.MESSAGE_BYTES + 1))
            socket.recv(60)


def test_overload_is_answered_with_when_to_come_back(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "RUNS", 2)
    monkeypatch.setattr(limits, "SOCKETS", 1)
    with (
        TestClient(create_app(Settings(data_dir=tmp_path))) as client,
        client.websocket_connect("/api/stream") as socket,
    ):
        socket.send_json({"type": "start", "experiment": ENDLESS})
        assert socket.receive_json()["type"] == "started"
        response = client.post("/api/runs", json={})
        assert (response.status_code, response.headers["retry-after"]) == (429, "2")
        with client.websocket_connect("/api/stream") as one_too_many:
            error = one_too_many.receive_json()
            assert (error["status"], error["retry_after"]) == (503, 5)


@pytest.mark.parametrize("size", [SMALL_BYTES, 64 * limits.MB])
def test_no_visitor_can_take_all_the_memory(size):
    admission = Admission()

    def fill(visitor):
        for _ in range(limits.RUN_BYTES // 2 // size):
            stack.enter_context(admission.admit(visitor, size))

    def status(visitor):
        with pytest.raises(Refusal) as caught, admission.admit(visitor, size):
            pass
        return status_of(caught.value)

    with ExitStack() as stack:
        fill("a")
        assert status("a") == 429
        fill("b")
        assert status("c") == 503
    assert not admission.jobs and not admission.memory and not admission.small


def test_a_visitor_with_many_long_jobs_gets_no_more_turns_than_one_with_few():
    scheduler, turns = Scheduler(), []
    scheduler.slow = type(scheduler.slow)(threads=1, for_each_visitor=1)

    def job(visitor):
        while len(turns) < 600:
            time.sleep(0.001)
            turns.append(visitor)
            yield

    async def drive(visitor):
        async for _ in scheduler.slices(visitor, job(visitor), 0):
            pass

    async def everyone():
        await asyncio.gather(*map(drive, ["greedy"] * 20 + ["modest"]))

    asyncio.run(everyone())
    assert turns[200:].count("modest") > 80  # A turn for each job would give it 20.


def test_sigterm_ends_a_busy_server_cleanly():
    with serving() as server, connect(server.stream, max_queue=None) as socket:
        send(socket, "start", ENDLESS)
        until(socket, "points")
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(30) == 0
