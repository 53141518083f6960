"""The lab as a widget. `static/widget.js` is its module in the browser."""

import json
import math
import time
import uuid
from collections import deque
from collections.abc import Mapping
from typing import Any

import anywidget
import traitlets

from descent_lab.api.arguments import plain
from descent_lab.api.calls import run
from descent_lab.api.result import Result
from descent_lab.encoding import encode
from descent_lab.errors import Refusal
from descent_lab.experiment.own import OwnData
from descent_lab.experiment.references import for_the_page, own_parts, resolved
from descent_lab.fields import Own
from descent_lab.lab import Lab
from descent_lab.notebook import in_marimo
from descent_lab.notebook.files import files, first_to_ask
from descent_lab.notebook.picture import picture
from descent_lab.notebook.turns import Turns
from descent_lab.operations import Host
from descent_lab.page import STATIC
from descent_lab.settings import Settings
from descent_lab.tables import TableStore

HEIGHT, LEAST_HEIGHT = 660, 300
MARIMO_HEIGHT = 576  # Any more, and marimo puts a scroll bar round it.
KEPT_RESULTS = 3  # The page may still be asking about those just before the latest.


def _as_json(value: Any, _: object = None) -> Any:
    return json.loads(encode(value))


def _from_the_page(fields: dict[str, Any], lab: "LabWidget") -> dict[str, Any]:
    try:
        return resolved(fields, lab._host.own)
    except Refusal:  # It was sent before several updates, and read only after them.
        return lab.experiment


class LabWidget(anywidget.AnyWidget):
    """The lab in a cell. `result.widget()` makes one.

    Attributes:
        experiment: What is on screen, as a dict that `run` takes. It follows the page whenever a
            change comes to rest, and the page follows when it is set.
        view: How that is shown, with the keys that a link's view has. It works in the same way.
        height: In pixels.
    """

    _esm = (STATIC / "widget.js").read_text("utf-8")
    _id = traitlets.Unicode().tag(sync=True)
    _edition = traitlets.Unicode().tag(sync=True)
    experiment = traitlets.Dict().tag(sync=True, to_json=_as_json, from_json=_from_the_page)
    view = traitlets.Any().tag(sync=True)
    height = traitlets.Any().tag(sync=True)
    _result: tuple[dict[str, Any], Result]  # The latest, after its experiment as JSON.

    def __init__(
        self, result: Result, *, view: Mapping[str, Any] | None = None, height: int | None = None
    ) -> None:
        self._settings = Settings()
        self._store = TableStore(self._settings)
        self._parts: deque[dict[str, Own]] = deque(maxlen=KEPT_RESULTS)
        self._turns = Turns(Host(Lab(self._store)), self.send)
        self._made, self._files_due = time.monotonic(), 1.0
        experiment, edition = self._adopt(result), files()["edition"]
        if height is None:
            height = MARIMO_HEIGHT if in_marimo() else HEIGHT
        id = uuid.uuid4().hex
        super().__init__(
            model_id=id,
            _id=id,
            _edition=edition,
            experiment=experiment,
            view=view or {},
            height=height,
        )
        self.on_msg(self._hear)
        # A kernel's first lab sends the files unasked. marimo would drop them, as it does whatever
        # is sent before a widget is on the page.
        if not in_marimo() and first_to_ask("unasked"):
            self.send({"files": files()})
        self.send({"picture": self._picture})

    @property
    def scene(self) -> dict[str, Any]:
        """The experiment and the view together."""
        return {"experiment": self.experiment, "view": self.view}

    @property
    def result(self) -> Result:
        """That of the experiment on screen. It is run again if the page has changed it."""
        experiment = self.experiment
        if _as_json(experiment) != self._result[0]:
            self._result = _as_json(experiment), run(experiment)
        return self._result[1]

    def update(self, result: Result) -> None:
        """Show another result in this lab, and keep the view.

        It needs no answer from the page, so it works in the middle of a loop.
        """
        with self._turns.lock:
            experiment = self._adopt(result)
            # A page that lacks the files cannot ask a busy kernel. So until a page is heard from,
            # they go again each time that the lab's age has doubled.
            if (age := time.monotonic() - self._made) > self._files_due:
                self._files_due = 2 * age
                self.send({"files": files()})
            self.send({"picture": self._picture})
            self.experiment = experiment
            self._turns.take()

    def show(self) -> None:
        """Put it below the cell now, while the cell goes on."""
        from descent_lab.notebook.cells import display

        display(self)

    def close(self) -> None:
        if self.comm:
            with self._turns.lock:
                self._turns.conversation.close()
            self.layout.close()
        super().close()

    def __repr__(self) -> str:
        """It stands in for the lab wherever a saved notebook is read without its kernel."""
        return repr(self._result[1])

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        return data | {"text/plain": repr(self)}, metadata  # Not cut short.

    @traitlets.validate("height")
    def _checked_height(self, proposal: dict[str, Any]) -> int:
        height = plain(proposal["value"])
        if not isinstance(height, int) or height < LEAST_HEIGHT:
            raise Refusal("height", f"Give a whole number of pixels, {LEAST_HEIGHT} or more.")
        return height

    @traitlets.validate("view")
    def _checked_view(self, proposal: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(view := plain(proposal["value"]), dict):
            raise Refusal("view", 'Give a dict, such as {"focus": "contours"}.')
        return view

    @property
    def _host(self) -> Host:
        return self._turns.conversation.host

    def _adopt(self, result: Result) -> dict[str, Any]:
        """Serve a result, and give its experiment."""
        if not isinstance(result, Result):
            raise Refusal("result", "Give what fit, minimize, run or view has returned.")
        own, fields = own_parts(result.experiment), for_the_page(result.experiment)
        self._picture, self._result = picture(result), (fields, result)
        self._parts.append(own)
        recent = {ref: part for parts in self._parts for ref, part in parts.items()}
        lab = Lab(self._store, ready=result._setup)
        lessons = self._settings.lessons_dir
        self._turns.conversation.host = Host(lab, lessons, own=recent, finished=result)
        return resolved(fields, own)

    def _hear(self, _: object, message: dict[str, Any], buffers: object) -> None:
        self._files_due = math.inf
        if "batch" in message:
            has_code = any(not isinstance(part, OwnData) for part in self._host.own.values())
            self._turns.receive(message, has_code)
        if message.get("lacks") == "files" and first_to_ask(message["page"]):
            self.send({"files": files()})
        if message.get("lacks") == "picture":
            self.send_state("experiment")  # It may have missed an update.
            self.send({"picture": self._picture})
