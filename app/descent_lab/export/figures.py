"""The page's four panels as plain Plotly figures, for a finished run."""

from collections.abc import Callable
from functools import cached_property
from html import escape
from itertools import cycle
from typing import Any

import numpy as np

from descent_lab.analysis import curves, frames, views
from descent_lab.data.source import Feature
from descent_lab.engine.arrays import Floats
from descent_lab.experiment.results import PathResult, Result
from descent_lab.experiment.setup import Setup
from descent_lab.jobs import complete

Figure = dict[str, Any]
COLOURS = ["#0b5cad", "#c24700", "#007a5a", "#b23f94", "#2a303a", "#876700"]
GROUND = [[0, "#8fadcc"], [0.45, "#d5e1ee"], [1, "#f1f5f9"]]
CLASSES = [[0, "#7a68b8"], [1, "#c49a1a"]]
MANY_CLASSES = ["#7a68b8", "#c49a1a", "#0b5d55", "#cc6677", "#117733", "#332288", "#882255"]
INK, DOTS, GRID = "#1c2430", "#8b98a8", "#e9ecf0"
GRID_SIZE, CURVE_SIZE = 81, 601
EXAMPLE_CURVES, ARCHED_HOPS = 30, 150
SOLID_TEXT = str.maketrans("<>", "‹›")  # In 3D, Plotly reads tags but not entities.


def text(words: str) -> str:
    """Plotly reads tags and entities in its labels."""
    return escape(words, quote=False)


def axis(title: str, **more: Any) -> Figure:
    look = {"gridcolor": GRID, "zeroline": False, "exponentformat": "SI"}
    return {"title": {"text": text(title)}, **look, **more}


def feature_axis(feature: Feature) -> Figure:
    if feature.label is None:
        return axis(feature.name, type="date" if feature.origin else "linear")
    labels = [text(label or "") for label in (feature.baseline, feature.label)]
    return axis(feature.column, tickvals=[0, 1], ticktext=labels)


def on_axis(feature: Feature, values: Floats) -> list[Any]:
    """A feature's values as its axis takes them: days become dates again."""
    if not feature.origin:
        return values.tolist()
    origin = np.datetime64(feature.origin, "ms")
    milliseconds = np.rint(values * 86_400_000).astype("timedelta64[ms]")
    return np.datetime_as_string(origin + milliseconds).tolist()


def around(values: Floats) -> list[float]:
    """A range with a little room at each end."""
    room = 0.05 * (np.ptp(values) or 1)
    return [values.min() - room, values.max() + room]


def figure(traces: list[Figure], **layout: Any) -> Figure:
    look = {
        "font": {"family": "Inter, system-ui, sans-serif", "color": INK},
        "margin": {"l": 60, "r": 20, "t": 30, "b": 50},
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"},
        "hovermode": "closest",
        "showlegend": True,
    }
    for name in layout.keys() & {"xaxis", "yaxis"}:
        layout[name]["automargin"] = True
    return {"data": traces, "layout": look | layout}


def dots(x: Any, y: Any, **marker: Any) -> Figure:
    marker = {"color": DOTS, "size": 6, "opacity": 0.7} | marker
    return {"mode": "markers", "x": x, "y": y, "marker": marker, "name": "", "showlegend": False}


def class_colour(k: int) -> str:
    return MANY_CLASSES[k % len(MANY_CLASSES)]


def regions(grid: list[Any], likeliest: Floats, count: int) -> Figure:
    """The ground, tinted by the class that is predicted there."""
    scale = [[k / (count - 1), class_colour(k)] for k in range(count)]
    look = {"colorscale": scale, "zmin": 0, "zmax": count - 1, "opacity": 0.2, "showscale": False}
    x, y = grid
    return {"type": "heatmap", "x": x, "y": y, "z": likeliest, "hoverinfo": "skip", **look}


@np.errstate(all="ignore")
def broken(curve: curves.Curve, height: float) -> Floats:
    """Its costs, with a gap at each hole, and at each leap that the slopes cannot explain."""
    cost, rise = np.where(np.isfinite(curve.cost), curve.cost, np.nan), np.diff(curve.cost)
    is_against = (rise * curve.slope[1:] <= 0) & (rise * curve.slope[:-1] <= 0)
    cost[1:][is_against & (np.abs(rise) > height / 20)] = np.nan
    return cost


@np.errstate(all="ignore")
def arches(stops: Floats, steps: Any) -> Floats:
    """A line through stops, in shares of the frame, that arches over each of the first steps."""
    t = np.linspace(0, 1, 13)[1:, None]
    pieces = [stops[:1]]
    for k, (dx, dy) in enumerate(np.diff(stops[: ARCHED_HOPS + 1], axis=0)):
        lift = (
            min(0.3, 0.07 / np.hypot(dx, dy)) * np.sign(dx) if steps[k + 1] == steps[k] + 1 else 0
        )
        pieces.append(stops[k] + t * [dx, dy] + 4 * t * (1 - t) * lift * np.array([-dy, dx]))
    return np.vstack([*pieces, stops[ARCHED_HOPS + 1 :]])


def coloured(paths: list[PathResult]) -> list[tuple[PathResult, str]]:
    return list(zip(paths, cycle(COLOURS)))


def _batch(path: PathResult) -> float:
    """The examples in a step. A given path may not say."""
    return np.inf if path.examples is None else path.examples / (path.steps or 1)


class Figures:
    def __init__(self, setup: Setup, result: Result) -> None:
        self.setup, self.result = setup, result
        self.frame = frames.frame(setup, [(path.trace.theta, path.status) for path in result.paths])
        # The smallest batches go underneath, since their scribble would hide the other paths.
        self.paths = sorted(coloured(result.paths), key=lambda p: _batch(p[0]))
        self.framed = [self._in_frame(path) for path, _ in self.paths]

    def _in_frame(self, path: PathResult) -> slice:
        """Its points until it leaves the frame, as one that ran away does."""
        low, high = np.transpose([self.frame.x, self.frame.y])
        places = self.place(path.trace.theta).T
        if self.is_curve:
            places[:, 1] = path.trace.cost
        outside = ((places < low) | (places > high)).any(axis=1)
        return slice(max(int(outside.argmax()), 1) if outside.any() else None)

    @property
    def is_curve(self) -> bool:
        return self.setup.problem.model.size == 1

    @cached_property
    def grid(self) -> views.Grid:
        frame = self.frame
        return complete(views.surface(self.setup, frame.x, frame.y, GRID_SIZE, frame.plane))

    @np.errstate(all="ignore")
    def place(self, thetas: Floats) -> Floats:
        return frames.place(self.frame.plane, thetas).T

    @property
    def titles(self) -> dict[str, str]:
        """Of each figure that this run has, by the name of its method."""
        cut = " (a slice)" if self.frame.slice else ""
        data = {"data": "Data and fits"} if self.result.rows else {}
        ground = {"surface": f"Cost surface{cut}", "contours": f"From above{cut}"}
        if self.is_curve:
            ground = {"curve": "Cost function"}
        return ground | data | {"cost": "Cost"}

    def line(self, path: PathResult, colour: str, x: Any, y: Any, width: float = 2) -> Figure:
        style = {"color": colour, "width": width}
        return {"mode": "lines", "x": x, "y": y, "name": text(path.label), "line": style}

    def walk(self, path: PathResult, colour: str, x: Any, y: Any, width: float = 2) -> Figure:
        steps = np.column_stack([path.trace.step, path.trace.cost])
        hover = {
            "customdata": steps,
            "hovertemplate": "step %{customdata[0]:,}<br>J = %{customdata[1]:.5g}",
        }
        return self.line(path, colour, x, y, width) | hover

    def _ground(self, kind: str) -> Figure:
        """Shaded by the logarithm of the height, so that a valley's floor shows its shape."""
        z = np.where(np.isfinite(self.grid.z), self.grid.z, np.nan)
        above = z - np.nanmin(z)
        shade = np.log1p(30 * above / (np.nanmedian(above) or 1))
        ground: Figure = {"type": kind, "x": self.grid.x, "y": self.grid.y, "hoverinfo": "skip"}
        ground |= {"colorscale": GROUND, "showscale": False}
        return ground | ({"z": z, "surfacecolor": shade} if kind == "surface" else {"z": shade})

    def surface(self) -> Figure:
        lighting = {"ambient": 0.85, "diffuse": 0.25, "specular": 0}
        traces = [self._ground("surface") | {"opacity": 0.85, "lighting": lighting}]
        heights = [self.grid.z[np.isfinite(self.grid.z)]]
        for (path, colour), part in zip(self.paths, self.framed, strict=True):
            leaving = slice(part.stop and part.stop + 1)  # With the step that takes it out.
            x, y = self.place(path.trace.theta)[:, leaving]
            solid = {"type": "scatter3d", "z": path.trace.cost[leaving]}
            heights.append(path.trace.cost[part])
            traces.append(self.walk(path, colour, x, y, 5) | solid)
        labels = self.frame.plane.labels
        x, y = (label.replace(" principal direction", "").translate(SOLID_TEXT) for label in labels)
        scene = {
            "xaxis": {**axis("", nticks=5, range=self.frame.x), "title": {"text": x}},
            "yaxis": {**axis("", nticks=5, range=self.frame.y), "title": {"text": y}},
            "zaxis": axis("J", nticks=4, range=around(np.concatenate(heights))),
            "aspectratio": {"x": 1, "y": 1, "z": 0.6},
            "camera": {"eye": {"x": 0.95, "y": -1.3, "z": 0.7}, "center": {"z": -0.24}},
        }
        return figure(traces, scene=scene, margin={"l": 0, "r": 0, "t": 30, "b": 0})

    def _landmarks(self, place: Callable[[Floats], Any]) -> list[Figure]:
        """The starts and the minima. Of several starts, one with a single path takes its colour."""
        starts, first, sharing = np.unique(
            self.setup.starts, axis=0, return_index=True, return_counts=True
        )
        colours = [
            COLOURS[n % len(COLOURS)] if paths == 1 < len(starts) else INK
            for n, paths in zip(first, sharing, strict=True)
        ]
        marks = {"start": dots(*place(starts), color=colours, size=10, opacity=1)}
        if self.result.optimum:
            minima = place(frames.known_minima(self.setup))
            marks["optimum"] = dots(*minima, color=INK, size=12, symbol="star", opacity=1)
        return [mark | {"name": name, "showlegend": True} for name, mark in marks.items()]

    @np.errstate(all="ignore")
    def curve(self) -> Figure:
        """J against its one parameter, with each path's hops and the tangent where it starts."""
        frame, watched = self.frame, self.setup.problem.watched
        theta, sides = np.linspace(*frame.x, CURVE_SIZE), np.ptp([frame.x, frame.y], axis=1)
        in_batches = self.result.rows and not all(p.reads_everything for p in self.setup.plans)
        examples = EXAMPLE_CURVES if in_batches else 0
        along = complete(curves.curve(self.setup, theta.tolist(), examples))

        def plain(x: Any, y: Any, name: str, **line: Any) -> Figure:
            look = {"mode": "lines", "line": line, "hoverinfo": "skip"}
            return {"x": x, "y": y, "name": name, "legendgroup": name, **look}

        traces = [
            plain(theta, own, "each example", color="#c3cad4", width=0.8) | {"showlegend": not n}
            for n, own in enumerate(along.examples)
        ]
        whole = plain(theta, broken(along, sides[1]), "J", color=INK, width=2.5)
        traces.append(whole | {"showlegend": False})
        starts = np.unique(self.setup.starts).tolist()
        at = complete(curves.curve(self.setup, starts))
        for start, cost, slope in zip(starts, at.cost, at.slope, strict=True):
            ends = np.array([-0.18, 0.18]) / np.hypot(1 / sides[0], slope / sides[1])
            tangent = plain(start + ends, cost + slope * ends, "tangent", color=INK, width=1.2)
            traces.append(tangent | {"showlegend": False})
        for (path, colour), part in zip(self.paths, self.framed, strict=True):
            trace = path.trace[: part.stop and part.stop + 1]  # With the step that takes it out.
            stops = np.column_stack([trace.theta, trace.cost])
            group = {"legendgroup": f"path {len(traces)}"}
            x, y = (arches(stops / sides, trace.step) * sides).T
            traces.append(self.line(path, colour, x, y, 1.6) | group | {"hoverinfo": "skip"})
            landings = {"mode": "markers", "marker": {"color": colour}, "showlegend": False}
            traces.append(self.walk(path, colour, *stops.T) | landings | group)
        traces += self._landmarks(lambda thetas: (thetas[:, 0], watched.costs(thetas)))
        across = axis(frame.plane.labels[0], range=frame.x, showgrid=False)
        return figure(traces, xaxis=across, yaxis=axis("J", range=frame.y))

    def contours(self) -> Figure:
        traces = [self._ground("contour") | {"ncontours": 18, "line": {"color": "#fff"}}]
        traces += [self.walk(p, colour, *self.place(p.trace.theta)) for p, colour in self.paths]
        traces += self._landmarks(self.place)
        across, up = self.frame.plane.labels
        x, y = axis(across, range=self.frame.x), axis(up, range=self.frame.y)
        if self.frame.to_scale:  # So that a steepest step crosses its contour at a right angle.
            x["constrain"] = y["constrain"] = "domain"
            y["scaleanchor"] = "x"
        return figure(traces, xaxis=x, yaxis=y)

    def cost(self) -> Figure:
        traces, costs = [], []
        counted = all(path.examples is not None for path in self.result.paths)
        for (path, colour), part in zip(self.paths, self.framed, strict=True):
            trace = path.trace
            read = trace.examples if counted and trace.examples is not None else trace.step
            read = np.maximum(read, 0.5)  # A log axis has no zero for the start.
            traces.append(self.walk(path, colour, read, trace.cost))
            if counted and _batch(path) > 1:  # θ stands still while a batch is read.
                traces[-1]["line"]["shape"] = "hv"
            costs.append(trace.cost[part])
            style = traces[-1]["line"]
            others = [
                (trace.held_out_cost, "held out", "dot"),
                (trace.true_cost, "true cost", "dash"),
            ]
            for column, name, dash in others:
                if column is not None:
                    other = self.line(path, colour, read, column) | {"line": style | {"dash": dash}}
                    traces.append(other | {"name": f"{other['name']}, {name}"})
        shown = np.concatenate(costs)
        steep = 0 < 100 * shown.min() < shown.max()
        height = axis("J")
        if steep:
            decades = np.log10(shown.max()) - np.log10(shown.min())
            height = axis("J", type="log", dtick=int(decades // 7) + 1, exponentformat="power")
        if any(path.status == "diverged" for path in self.result.paths):
            height["range"] = around(np.log10(shown) if steep else shown)
        clock = "examples read" if self.result.rows and counted else "steps"
        return figure(traces, xaxis=axis(clock, type="log", dtick=1), yaxis=height)

    def data(self) -> Figure:
        problem, sample = self.result.problem, views.sample(self.setup, 1_000)
        fits = [(path, colour) for path, colour in self.paths if path.status != "diverged"]

        def predict(x: Floats) -> list[tuple[tuple[PathResult, str], Floats]]:
            thetas = [path.theta.tolist() for path, _ in fits]
            values = complete(views.predictions(self.setup, x.tolist(), thetas)).values
            if self.setup.problem.cost_name == "hinge":  # Its margins are drawn at the classes.
                values = ((1 + values) / 2).clip(0, 1)
            return list(zip(fits, values, strict=True))

        x, features = sample.x, problem.features
        across = np.linspace(x.min(axis=0), x.max(axis=0), 200 if x.shape[1] == 1 else 70).T.copy()
        places, grid = (list(map(on_axis, features[:2], values)) for values in (x.T, across))
        axes = [feature_axis(features[0]), axis(problem.y_name)]
        count = len(problem.classes or ())
        if problem.classes:
            axes[1] |= {"tickvals": [*range(count)], "ticktext": [*map(text, problem.classes)]}
        if not fits:
            traces = [dots(places[0], sample.y)]
        elif x.shape[1] == 1:
            traces = [dots(places[0], sample.y)]
            traces += [self.line(*fit, grid[0], h, 2.5) for fit, h in predict(across.T)]
        elif x.shape[1] == 2 and count > 2:
            axes[1] = feature_axis(features[1])
            points = np.stack(np.meshgrid(*across), axis=-1).reshape(-1, 2)
            (best, _), likeliest = min(predict(points), key=lambda each: each[0][0].cost)
            traces = [regions(grid, likeliest.reshape(70, 70), count) | {"name": text(best.label)}]
            for k, name in enumerate(problem.classes or ()):
                own = (np.asarray(values)[sample.y == k] for values in places)
                look = {"color": class_colour(k), "symbol": k % 25, "size": 7, "opacity": 0.9}
                traces.append(dots(*own, **look) | {"name": text(name), "showlegend": True})
        elif x.shape[1] == 2 and problem.task == "classes":
            axes[1] = feature_axis(features[1])
            traces = [dots(*places, color=sample.y, colorscale=CLASSES)]
            boundary = {"start": 0.5, "end": 0.5, "coloring": "none"}
            for fit, h in predict(np.stack(np.meshgrid(*across), axis=-1).reshape(-1, 2)):
                field: Figure = {"type": "contour", "z": h.reshape(70, 70), "contours": boundary}
                field |= {"hoverinfo": "skip", "showscale": False, "showlegend": True}
                traces.append(self.line(*fit, grid[0], grid[1], 2.5) | field)
                del traces[-1]["mode"]
        else:
            axes = [axes[1], axis("predicted")]
            traces = [
                dots(sample.y, h, color=colour, size=5)
                | {"name": text(path.label), "showlegend": True}
                for (path, colour), h in predict(x)
            ]
        return figure(traces, xaxis=axes[0], yaxis=axes[1])
