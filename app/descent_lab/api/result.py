"""What `fit`, `minimize` and `run` give back. Each method loads what it needs when it is called."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from descent_lab.api.arguments import plain
from descent_lab.api.links import link_to
from descent_lab.api.progress import Progress
from descent_lab.api.rows import rows_for
from descent_lab.errors import Refusal
from descent_lab.experiment import results
from descent_lab.experiment.run import set_up
from descent_lab.experiment.setup import Setup
from descent_lab.jobs import complete
from descent_lab.notebook import in_notebook

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from descent_lab.analysis.views import Grid
    from descent_lab.export.figures import Figures
    from descent_lab.notebook.widget import LabWidget

FigureName = Literal["surface", "contours", "curve", "data", "cost"]
Fields = dict[str, Any]
Slider = str | Fields
FRAME_LIBRARIES = ("pandas", "polars", "pyarrow")
SUFFIXES = {".html": "html", ".htm": "html", ".json": "json", ".csv": "csv", ".py": "python"}


class Result(results.Result):
    """A finished run. It has the names of the REST API's result, with arrays for its lists.

    Attributes:
        paths: One for each optimizer, with its `status`, `theta`, `coefficients`, `cost` and
            `trace`. `result[label]` finds one by its label.
        optimum: The exact minimum, or None where none is known.
        experiment: What was run, with every default filled in. `run` takes it again.
        rows: The number of training rows.
        problem: The names of the parameters, the columns and the classes, and notes on the data.

    >>> batch = dl.Optimizer(learning_rate=0.1, steps=2)
    >>> result = dl.fit([1, 2, 3], [2, 4, 6], optimizers=[batch])
    >>> result["Batch"].trace.theta.round(2)
    array([[0.  , 0.  ],
           [0.4 , 0.93],
           [0.57, 1.35]])
    """

    def __init__(self, setup: Setup, result: results.Result) -> None:
        super().__init__(**vars(result))
        self._setup = setup

    def __getstate__(self) -> dict[str, Any]:
        """A pickle has the public fields. The rest is made again from the experiment."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    @cached_property
    def _setup(self) -> Setup:
        return complete(set_up(self.experiment, rows_for(self.experiment)))

    def __getitem__(self, label: str | int) -> results.PathResult:
        if not isinstance(label, str):
            return self.paths[label]
        found = [path for path in self.paths if path.label == label]
        if len(found) > 1:
            raise KeyError(f"{len(found)} paths are called {label!r}. Use its number instead.")
        if not found:
            labels = ", ".join(repr(path.label) for path in self.paths)
            raise KeyError(f"No path is called {label!r}. The labels are {labels}.")
        return found[0]

    def __iter__(self) -> Iterator[results.PathResult]:
        return iter(self.paths)

    def __len__(self) -> int:
        return len(self.paths)

    def __contains__(self, label: object) -> bool:
        return any(path.label == label or path is label for path in self.paths)

    def __eq__(self, other: object) -> bool:
        return self is other

    def __hash__(self) -> int:
        return id(self)

    def __repr__(self) -> str:
        from descent_lab.api.summary import summary

        return summary(self)

    def to_frame(self, library: Literal["pandas", "polars", "pyarrow"] | None = None) -> Any:
        """The traces, with a row for each point. Omitted, `library` is the first that is installed.

        >>> list(dl.minimize("bowl").to_frame().columns)
        ['label', 'step', 'examples', 'theta_0', 'theta_1', 'cost']
        """
        import narwhals as nw

        from descent_lab.export.traces import trace_table

        installed = [name for name in FRAME_LIBRARIES if find_spec(name)]
        if not installed or (library and library not in installed):
            raise Refusal("library", f"Install and name one of {', '.join(FRAME_LIBRARIES)}.")
        table: dict[str, Any] = trace_table(self.paths)
        if len({path.label for path in self.paths}) < len(self.paths):
            table["path"] = np.repeat(range(len(self)), [len(path.trace.step) for path in self])
        table["label"] = table["label"].tolist()
        backend: Any = library or installed[0]
        return nw.from_dict(table, backend=backend).to_native()

    def figure(self, name: FigureName = "contours") -> go.Figure:
        """One of the page's four panels, as a Plotly figure that is yours to change.

        With one parameter, the `curve` takes the place of the surface and the contours.

        >>> figure = dl.minimize("himmelblau").figure("cost")
        >>> figure.update_layout(title="Himmelblau").data[0].name
        'Plain descent'
        """
        import plotly.graph_objects as go

        if self._figures.is_curve and name in ("surface", "contours"):
            name = "curve"
        if name not in (names := self._figures.titles):
            raise Refusal("name", f"The figures of this run are {', '.join(names)}.")
        look = {"template": "none", "title_text": names[name], "title_x": 0.02, "margin_t": 90}
        return go.Figure(getattr(self._figures, name)()).update_layout(**look)

    @cached_property
    def _figures(self) -> Figures:
        from descent_lab.export.figures import Figures

        return Figures(self._setup, self)

    def surface(
        self,
        size: int = 61,
        x_range: Sequence[float] | None = None,
        y_range: Sequence[float] | None = None,
    ) -> Grid:
        """The cost on a grid: `z[j, i]` is J at (`x[i]`, `y[j]`), or NaN where it has no value.

        The plane and the ranges are those of the figures, unless ranges are given.

        >>> dl.minimize("t0^2 + t1").surface(size=3, x_range=(-2, 2), y_range=(0, 2)).z
        array([[4., 0., 4.],
               [5., 1., 5.],
               [6., 2., 6.]])
        """
        from descent_lab.analysis import views

        if not isinstance(size, int | np.integer) or size < 2:
            raise Refusal("size", "Give a whole number of points for each side, 2 or more.")
        frame = self._figures.frame
        x, y = _range(x_range, "x_range") or frame.x, _range(y_range, "y_range") or frame.y
        with Progress() as bar:
            return bar.follow(views.surface(self._setup, x, y, int(size), frame.plane), "Surveying")

    def link(self, server: str | None = None) -> str:
        """An address at which the page opens this scene. It holds the data too.

        `server` is where the lab is served. Omitted, it is DESCENT_LAB_PUBLIC_URL, or else where
        `descent-lab serve` listens. Your own function, or very many rows, can have no link.

        >>> dl.minimize("saddle").link("https://lab.example.org")[:28]
        'https://lab.example.org/#v1.'
        """
        return link_to(self.experiment, server)

    def save(
        self, path: str | PathLike[str], *, view: Fields | None = None, slider: Slider | None = None
    ) -> Path:
        """Write a file, of the kind that its name ends in, and give its path.

        `.html` is a recording, which plays with no network. `.json` is the REST API's result, which
        `run` also takes. `.csv` has the traces, and `.py` is a NumPy script that repeats the run.

        A recording takes a `view`, as in a link, and a `slider` whose runs it then holds: a
        setting such as "learning_rate", or a dict of its `setting`, `optimizer` and `values`.

        >>> dl.minimize("bowl").save("bowl.csv").read_text()[:14]
        '"label","step"'
        """
        file = Path(path).expanduser()
        if file.suffix.lower() not in SUFFIXES:
            raise Refusal("path", "Give a name that ends in .html, .json, .csv or .py.")
        file.write_bytes(self.export(SUFFIXES[file.suffix.lower()], view=view, slider=slider))
        return file

    def export(
        self,
        format: Literal["html", "json", "csv", "python"] | str,
        *,
        view: Fields | None = None,
        slider: Slider | None = None,
    ) -> bytes:
        """What `save` would write."""
        if format not in SUFFIXES.values():
            raise Refusal("format", "The formats are html, json, csv and python.")
        if format != "html" and (view or slider):
            raise Refusal("view" if view else "slider", "Only a recording, in .html, has one.")
        if format == "json":
            from descent_lab.encoding import encode

            fields = self.__getstate__() | {"experiment": self.experiment.model_dump()}
            return encode(fields) + b"\n"
        if format == "html":
            from descent_lab.api.recordings import recorded

            return recorded(self._setup, self, view, slider)
        from descent_lab.export.formats import FORMATS
        from descent_lab.export.traces import result_csv

        with Progress() as bar:
            job = result_csv(self) if format == "csv" else FORMATS[format].export(self._setup)
            return bar.follow(job, "Exporting")

    def widget(
        self, *, view: Mapping[str, Any] | None = None, height: int | None = None
    ) -> LabWidget:
        """The lab for a notebook's cell, as an object that Python can read and update.

        `view` has the keys of a link's view, and `height` is in pixels.

        >>> dl.minimize("bowl").widget(view={"focus": "contours"}).scene["view"]
        {'focus': 'contours'}
        """
        from descent_lab.notebook.widget import LabWidget

        return LabWidget(self, view=view, height=height)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        if not in_notebook():
            return None
        from descent_lab.notebook.cells import lab_for_cell

        return lab_for_cell(self)._repr_mimebundle_(**options)

    def show(self) -> None:
        """Show it: as the lab below the cell in a notebook, and otherwise in the browser."""
        if in_notebook():
            from descent_lab.notebook.cells import lab_for_cell

            return lab_for_cell(self).show()
        import tempfile
        import webbrowser

        # The browser may read it after this program has ended, so it is left for the system.
        page = self.save(Path(tempfile.mkdtemp(prefix="descent-lab-"), "scene.html"))
        if not webbrowser.open(page.as_uri()):
            print(f"No browser was found. The recording is in {page}", file=sys.stderr)


def _range(given: Any, field: str) -> tuple[float, float] | None:
    match plain(given):
        case None:
            return None
        case [int() | float() as low, int() | float() as high] if -np.inf < low < high < np.inf:
            return low, high
    raise Refusal(field, "A range goes from a lower number to a higher one.")
