"""An experiment as a link, and back from a link or a file.

A link is `#v1.` and then the scene as JSON, deflated and in URL-safe base64, as the page has it.
"""

import base64
import json
import re
import zlib
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from descent_lab.api.rows import rows_for
from descent_lab.errors import Refusal
from descent_lab.experiment.own import OwnData, OwnRule, OwnSurface
from descent_lab.experiment.run import set_up
from descent_lab.experiment.spec import Experiment, Optimizer
from descent_lab.experiment.validation import read_json, validate
from descent_lab.jobs import complete

VERSION = 1
LINK = re.compile(r"#v(\d+)\.(.*)$", re.DOTALL)
LONGEST = 1_000_000  # Characters. Browsers open addresses of one or two megabytes at most.
TOO_LONG = "these rows would make its address too long for a browser"


def link_to(experiment: Experiment, server: str | None) -> str:
    from descent_lab.settings import Settings

    fields = _linkable_fields(experiment)
    scene = json.dumps({"experiment": fields, "view": {}}, separators=(",", ":"))
    packed = base64.urlsafe_b64encode(zlib.compress(scene.encode())).decode().rstrip("=")
    if len(packed) > LONGEST:
        if len(json.dumps(fields["optimizers"])) > len(scene) / 2:
            why = "its iterates would make the address too long. A lower max_points thins them"
            raise _no_link("paths", why)
        raise _no_link("data", TOO_LONG)
    _try_as_a_server(fields)
    return f"{(server or Settings().address).rstrip('/')}/#v{VERSION}.{packed}"


def _linkable_fields(experiment: Experiment) -> dict[str, Any]:
    model, data = experiment.model, experiment.data
    if isinstance(model, OwnSurface):
        raise _no_link("cost", "the page runs no Python. A formula would do")
    for n, optimizer in enumerate(experiment.optimizers or []):
        if isinstance(optimizer, Optimizer) and isinstance(optimizer.rule, OwnRule):
            raise _no_link(f"optimizers.{n}.rule", "the page runs no Python")
    fields = experiment.model_dump(mode="json", exclude_none=True)
    if isinstance(data, OwnData):
        if fields["data"]["kind"] != "inline":
            raise _no_link("data", TOO_LONG)
        if model.powers > 1 and any(each.label is not None for each in data.source.features):
            raise _no_link("model.degree", "its rows lose their labels, and would get other powers")
    return fields


def _try_as_a_server(fields: dict[str, Any]) -> None:
    """A scene that runs here may be beyond a server's limits."""
    from descent_lab.server.limits import imposed

    try:
        with imposed():
            experiment = validate(Experiment, fields)
            complete(set_up(experiment, rows_for(experiment)))
    except Refusal as error:
        why = f"a server would refuse it. {error.message.rstrip('.')}"
        raise _no_link(error.field, why) from None


def _no_link(field: str, why: str) -> Refusal:
    return Refusal(field, f'There is no link to this scene: {why}. Use save("scene.html") instead.')


def fields_in(given: Any) -> dict[str, Any]:
    """The fields of an experiment, in whichever form it is given."""
    if isinstance(given, str) and LINK.search(given):
        given = _scene(given.strip())
    elif isinstance(given, str) and re.match(r"https?://", given):
        given = _lesson(given)
    elif isinstance(given, str) and given.lstrip().startswith("{"):
        given = read_json(given)
    elif isinstance(given, str | PathLike):
        given = read_json(_read_file(given))
    if isinstance(given, Mapping) and "experiment" in given:  # A scene, or a saved result.
        given = given["experiment"]
    if not isinstance(given, Mapping | Experiment | None):
        raise Refusal("experiment", "Give a dict, a link, or a file that holds one JSON object.")
    return dict(given or {})


def _read_file(path: str | PathLike[str]) -> bytes:
    try:
        return Path(path).expanduser().read_bytes()
    except OSError as error:
        raise Refusal("experiment", f"{path} cannot be read: {error.strerror}.") from None


def _scene(link: str) -> Any:
    ((version, packed),) = LINK.findall(link)
    if int(version) > VERSION:
        message = f"This link is from a newer Descent Lab (link version {version})."
        raise Refusal("experiment", message)
    try:
        scene = read_json(zlib.decompress(base64.urlsafe_b64decode(packed + "==")))
        return scene.get("experiment", {})
    except (ValueError, AttributeError, zlib.error):
        message = "This link is damaged. It may have been cut short when it was copied."
        raise Refusal("experiment", message) from None


def _lesson(link: str) -> Experiment:
    """A lesson's link only names it. It is looked up here, and nothing is fetched."""
    from descent_lab.settings import Settings
    from descent_lab.teaching.lessons.shelf import shelf

    (name, *_) = parse_qs(urlsplit(link).query).get("lesson", [""])
    if not name:
        raise Refusal("experiment", "This address holds no scene. Use Share, then Copy link.")
    for lesson in shelf(Settings().lessons_dir).lessons:
        if lesson.id == name:
            return lesson.experiment
    message = f"There is no lesson “{name}” here. Set DESCENT_LAB_LESSONS_DIR to its folder."
    raise Refusal("experiment", message)
