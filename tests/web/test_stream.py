"""The socket, on a real server."""

import json
import subprocess
import time
from contextlib import ExitStack

import httpx
import psutil
import pytest
from websockets.sync.client import connect

from tests.servers import COMMAND

ENDLESS = {"optimizers": [{"batch_size": 1, "steps": 3_000_000_000, "rule": {"kind": "adam"}}]}


def send(socket, kind, experiment=None):
    socket.send(json.dumps({"type": kind} | ({"experiment": experiment} if experiment else {})))


def until(socket, *kinds):
    """The messages up to and including the first of one of these kinds."""
    messages = [json.loads(socket.recv(120))]
    while messages[-1]["type"] not in kinds:
        messages.append(json.loads(socket.recv(120)))
    return messages


def assembled(messages):
    """The REST result that these messages amount to."""
    result = {name: messages[0][name] for name in ("experiment", "rows", "optimum", "problem")}
    result["paths"] = messages[-1]["paths"]
    for index, path in enumerate(result["paths"]):
        pieces = [m["trace"] for m in messages if m["type"] == "points" and m["path"] == index]
        path["trace"] = {
            name: values and [value for piece in pieces for value in piece[name]]
            for name, values in pieces[0].items()
        }
    return result


def becomes_idle(server):
    process, deadline = psutil.Process(server.process.pid), time.monotonic() + 20
    while time.monotonic() < deadline:
        if process.cpu_percent(interval=0.3) < 4:
            return True
    return False


@pytest.fixture
def socket(server):
    with connect(server.stream, max_size=None) as opened:
        yield opened


@pytest.mark.parametrize(
    "experiment",
    [
        {"seed": 1},
        {
            "data": {"rows": 100_000},
            "holdout": 0.1,
            "optimizers": [{"batch_size": 1, "epochs": 60}],
        },
        {"model": {"kind": "network"}, "data": {"shape": "xor"}},
        {"optimizers": [{"learning_rate": 5}, {"batch_size": 9, "learning_rate": 0.1}]},
    ],
)
def test_rest_the_socket_and_the_command_agree_exactly(server, socket, experiment):
    rest = httpx.post(f"{server.url}/api/runs", json=experiment, timeout=120).json()
    send(socket, "start", experiment)
    assert assembled(until(socket, "done", "error")) == rest
    text = json.dumps(experiment).encode()
    assert json.loads(subprocess.check_output([COMMAND, "run", "-"], input=text)) == rest


def test_points_stream_while_a_run_computes_and_stop_ends_it(server, socket):
    send(socket, "start", ENDLESS)
    messages = until(socket, "progress")
    assert [message["type"] for message in messages[:2]] == ["started", "points"]
    send(socket, "stop")
    messages += until(socket, "done")
    path = assembled(messages)["paths"][0]
    assert messages[-1]["stopped"] and path["status"] == "stopped"
    assert (path["steps"], path["theta"]) == (path["trace"]["step"][-1], path["trace"]["theta"][-1])
    assert becomes_idle(server)


def test_a_new_start_replaces_the_run_before_it(server, socket):
    send(socket, "start", ENDLESS)
    until(socket, "points")
    send(socket, "start", {"seed": 2})
    runs = [message["run"] for message in until(socket, "done")]
    assert runs == sorted(runs) and runs[-1] == 2
    assert becomes_idle(server)


def test_a_closed_socket_or_a_client_that_hangs_up_frees_its_work(server, socket):
    send(socket, "start", ENDLESS)
    until(socket, "points")
    socket.close()
    with pytest.raises(httpx.ReadTimeout):
        httpx.post(f"{server.url}/api/runs", json=ENDLESS, timeout=0.5)
    assert becomes_idle(server)


def test_long_runs_hold_nobody_else_up(server):
    with ExitStack() as stack:
        for seed in range(12):
            heavy = stack.enter_context(connect(server.stream, max_queue=None))
            send(heavy, "start", ENDLESS | {"seed": seed})
            until(heavy, "points")
        # Those runs take minutes each, so any answer at all has overtaken them.
        assert httpx.post(f"{server.url}/api/runs", json={}, timeout=20).status_code == 200


@pytest.mark.parametrize(
    ("message", "field"),
    [
        ('{"type": "start", "experiment": {"seed": NaN}}', "seed"),
        ('{"type": "start", "experiment": {"start": [1]}}', "start"),
        ('{"type": "start", "experiment": 3}', ""),
        ('{"type": "dance"}', "type"),
        ("not JSON", ""),
        (b"\xff", ""),
    ],
)
def test_bad_input_gets_an_error_and_the_socket_stays_open(socket, message, field):
    socket.send(message)
    (error,) = until(socket, "error")
    assert (error["field"], error["status"]) == (field, 422)
    send(socket, "stop")
    send(socket, "start")
    assert until(socket, "done")[-1]["paths"][0]["status"] == "converged"


def test_sockets_that_ask_for_one_run_share_it_and_stop_on_their_own(server, socket):
    experiment = ENDLESS | {"seed": 99}
    send(socket, "start", experiment)
    first = until(socket, "progress")
    with connect(server.stream) as late:
        send(late, "start", experiment)
        assert until(late, "progress") == first  # Down to the seconds that it had taken.
        send(socket, "stop")
        until(socket, "done")
        read = until(late, "progress")[-1]["paths"][0]["read"]
        assert until(late, "progress")[-1]["paths"][0]["read"] > read
