"""The lab's end of a line to one page, for a host with no web server: a notebook or a browser.

The page sends `{id, name, request}` to start an operation, and `{id, cancel: true}` to drop it. It
is answered with `{id, result}` or `{id, error}`. The name `stream` runs an experiment: each of the
stream's messages comes as `{id, part}`, and `{id, stop: true}` ends it with its paths so far.
`static/js/backend/messages.js` is the other end.
"""

import logging
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from descent_lab import operations
from descent_lab.analysis.run_messages import Slice, replayed, streamed
from descent_lab.encoding import encode
from descent_lab.errors import Refusal
from descent_lab.experiment.references import resolved
from descent_lab.experiment.spec import Experiment
from descent_lab.experiment.validation import read_json, validate
from descent_lab.jobs import SLICE, Job

NOT_STARTED = '{"type":"done","stopped":true,"paths":[]}'


@dataclass
class Task:
    job: Job[None]
    awaited: Future[Any] | None = None
    ending: Callable[[], str] = lambda: NOT_STARTED  # A run's last message, if it is stopped now.


class Conversation:
    """The host passes on each message with `receive`, and calls `work` until that gives False."""

    def __init__(self, host: operations.Host, send: Callable[[str], object]) -> None:
        self.host, self.send = host, send
        self.extras: dict[str, Callable[[Any], Job[Any]]] = {}  # The host's own operations.
        self.tasks: dict[Any, Task] = {}  # In the order of their turns.

    def receive(self, message: dict[str, Any]) -> None:
        id = message["id"]
        if message.get("name") == "stream":
            self.tasks[id] = Task(self._stream(id, message["request"]))
        elif "name" in message:
            self.tasks[id] = Task(self._answer(id, message["name"], message.get("request")))
        elif task := self.tasks.pop(id, None):
            task.job.close()
            if message.get("stop"):
                self._send_part(id, task.ending())

    def work(self) -> bool:
        """Do a slice of the task whose turn it is, and say whether any is left."""
        for id, task in self.tasks.items():
            if not task.awaited or task.awaited.done():
                self._advance(id, task)
                break
        else:
            awaited = [task.awaited for task in self.tasks.values() if task.awaited]
            wait(awaited, SLICE / 1e9, FIRST_COMPLETED)
        return bool(self.tasks)

    def close(self) -> None:
        while self.tasks:
            self.tasks.popitem()[1].job.close()

    def _advance(self, id: Any, task: Task) -> None:
        goes_on = False
        try:
            value = next(task.job)
            task.awaited, goes_on = value if isinstance(value, Future) else None, True
        except StopIteration:
            pass
        except Refusal as refusal:
            self._reply(id, error=refusal.as_json() | {"kind": type(refusal).__name__})
        except KeyboardInterrupt:  # A notebook's stop button. The page must not go on waiting.
            self._reply(id, error={"message": "Python was interrupted."})
            raise
        except Exception as error:  # It may come from a user's own function, so it is named.
            logging.getLogger(__name__).debug("An operation failed", exc_info=True)
            self._reply(id, error={"message": f"{type(error).__name__}: {error}"})
        finally:
            del self.tasks[id]
        if goes_on:
            self.tasks[id] = task

    def _answer(self, id: Any, name: str, request: Any) -> Job[None]:
        if isinstance(request, str):  # The text of a file.
            request = read_json(request)
        extra = self.extras.get(name)
        result = yield from extra(request) if extra else operations.start(self.host, name, request)
        self._reply(id, result=result.decode() if isinstance(result, bytes) else result)

    def _stream(self, id: Any, request: Any) -> Job[None]:
        host = self.host
        setup = yield from host.lab.setup(validate(Experiment, resolved(request, host.own)))
        if finished := host.result_of(setup):
            for text in replayed(setup, finished):
                self._send_part(id, text)
            return
        so_far = Slice()
        with closing(streamed(setup)) as parts:
            for part in parts:
                if isinstance(part, Slice):
                    so_far.absorb(part)
                    self.tasks[id].ending = lambda: so_far.stopped(setup)
                    for text in part.messages:
                        self._send_part(id, text)
                    if part.finished:
                        return
                yield part

    def _send_part(self, id: Any, text: str) -> None:
        self.send(f'{{"id":{encode(id).decode()},"part":{text}}}')

    def _reply(self, id: Any, **fields: Any) -> None:
        self.send(encode({"id": id, **fields}).decode())
