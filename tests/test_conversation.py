"""A host with no web server gives the page what the server gives it."""

import json

import pytest

from descent_lab.conversation import Conversation
from descent_lab.lab import Lab
from descent_lab.operations import Host
from descent_lab.settings import Settings
from descent_lab.tables import TableStore

ENDLESS = {"optimizers": [{"batch_size": 1, "learning_rate": 0.01, "steps": 2_000_000_000}]}


@pytest.fixture
def heard():
    return []


@pytest.fixture
def talk(heard, tmp_path):
    host = Host(Lab(TableStore(Settings(data_dir=tmp_path))))
    conversation = Conversation(host, lambda text: heard.append(json.loads(text)))
    yield conversation
    conversation.close()


def work_until(talk, condition):
    while not condition():
        assert talk.work() or condition()


def test_a_stream_adds_up_to_the_rest_result(talk, heard, post):
    talk.receive({"id": "a", "name": "stream", "request": {"seed": 3}})
    work_until(talk, lambda: not talk.tasks)
    parts, expected = [message["part"] for message in heard], post("runs", {"seed": 3})
    assert (parts[0]["type"], parts[-1]["type"]) == ("started", "done")
    for n, path in enumerate(expected["paths"]):
        costs = [cost for part in parts if part.get("path") == n for cost in part["trace"]["cost"]]
        assert costs == pytest.approx(path["trace"]["cost"], rel=1e-9)


def test_a_long_run_holds_nothing_up_and_stops_with_its_paths_so_far(talk, heard):
    talk.receive({"id": 1, "name": "stream", "request": ENDLESS})
    work_until(talk, lambda: heard)
    talk.receive({"id": 2, "name": "surface", "request": {"experiment": {}, "size": 3}})
    work_until(talk, lambda: heard[-1]["id"] == 2)
    assert len(heard[-1]["result"]["z"]) == 3

    talk.receive({"id": 1, "stop": True})
    last = [m["part"]["trace"] for m in heard if "trace" in m.get("part", {})][-1]
    [path] = heard[-1]["part"]["paths"]
    assert (path["status"], path["theta"]) == ("stopped", last["theta"][-1])
    assert not talk.work()


def test_what_is_cancelled_is_never_answered(talk, heard):
    talk.receive({"id": 1, "name": "runs", "request": ENDLESS})
    talk.work()
    talk.receive({"id": 1, "cancel": True})
    talk.receive({"id": 1, "cancel": True})
    assert not talk.work() and not heard


def test_work_that_the_stop_button_ends_is_answered(talk, heard):
    def interrupted(request):
        yield
        raise KeyboardInterrupt

    talk.extras["slow"] = interrupted
    talk.receive({"id": 1, "name": "slow"})
    with pytest.raises(KeyboardInterrupt):
        work_until(talk, lambda: heard)
    assert heard == [{"id": 1, "error": {"message": "Python was interrupted."}}] and not talk.tasks


def test_a_refusal_names_its_field(talk, heard):
    talk.receive({"id": 1, "name": "stream", "request": {"seed": "x"}})
    talk.receive({"id": 2, "name": "lessons/check", "request": "{}"})
    talk.receive({"id": 3, "name": "nothing"})
    work_until(talk, lambda: not talk.tasks)
    errors = [(message["error"]["kind"], message["error"]["field"]) for message in heard]
    assert errors == [("Refusal", "seed"), ("Refusal", "format"), ("NotFound", "name")]
