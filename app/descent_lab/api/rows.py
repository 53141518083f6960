"""A user's data as a source of rows. Arrays need only NumPy, unlike frames and files."""

from collections.abc import Mapping
from copy import copy
from os import PathLike
from typing import Any

import numpy as np

from descent_lab.api.arguments import plain
from descent_lab.api.progress import Progress
from descent_lab.data import sizes
from descent_lab.data.features import term_count
from descent_lab.data.inline import Inline, Label
from descent_lab.data.source import Source
from descent_lab.engine.models.affine import LogisticModel
from descent_lab.engine.models.softmax import SoftmaxModel
from descent_lab.errors import Refusal
from descent_lab.experiment.own import OwnData
from descent_lab.experiment.spec import Experiment, Optimizer, TableData

READING_OPTIONS = ("decimal", "missing", "dates", "header", "table", "sheet", "member", "encoding")
COPIED_CELLS = 100_000  # Up to so many are copied, so that the user may change the originals.


def source_of(
    data: Any, x: Any, y: Any, positive: Any, options: dict[str, Any], bar: Progress
) -> Source:
    if data is None:
        data, x = x, None
    if data is None:
        raise Refusal("x", "Give the features: an array, a list, a frame or the path of a file.")
    if not isinstance(positive := plain(positive), Label | int | None):
        raise Refusal("positive", "Give one label.")
    if isinstance(data, str | PathLike):
        from descent_lab.api.files import choose_columns, file_source

        return file_source(data, lambda names: choose_columns(names, x, y), positive, options, bar)
    if is_tabular(data) or is_tabular(y):
        from descent_lab.api.frames import frame_source

        return frame_source(data, x, y, positive, options, bar)
    for name in options:
        raise Refusal(name, "This is an option for reading a file or a frame, and x is an array.")
    if x is not None or isinstance(y, str):
        field = "y" if x is None else "x"
        raise Refusal(field, "Only a frame or a file has columns to choose. Call fit(X, y).")
    return array_source(features(data), targets(y), positive)


def is_tabular(value: Any) -> bool:
    """Whether it is a frame or a column of one, or a dict of columns."""
    if isinstance(value, list | tuple | range | np.ndarray | None):
        return False
    if isinstance(value, Mapping) or is_arrow(value):
        return True
    import narwhals as nw

    try:
        return nw.from_native(value, pass_through=True, allow_series=True) is not value
    except nw.exceptions.DuplicateError:
        return True


def is_arrow(value: Any) -> bool:
    return type(value).__module__.startswith("pyarrow")


def array_source(
    x: np.ndarray, y: np.ndarray, positive: Any, x_names: list[str] | None = None, y_name: str = "y"
) -> Inline:
    check_lengths(len(x), len(y))
    if x.size + y.size <= COPIED_CELLS:
        x, y = x.copy(), y.copy()
    if positive is None and y.dtype == bool:
        positive = True
    return Inline(x, y, positive, x_names, y_name)


def check_lengths(x_rows: int, y_rows: int) -> None:
    if x_rows != y_rows:
        raise Refusal("y", f"x has {x_rows:,} rows, but y has {y_rows:,}.")


def features(x: Any) -> np.ndarray:
    array = _array(x, "x")
    if array.ndim not in (1, 2) or not array.size:
        wanted = "Give a number or a row of numbers for each example"
        raise Refusal("x", f"{wanted}. This has the shape {array.shape}.")
    return _numbers(array, "x", "Give numbers. Text and dates can be columns of a frame.")


def targets(y: Any) -> np.ndarray:
    if y is None:
        raise Refusal("y", "Give what is to be predicted: a number or a label for each example.")
    array = _array(y, "y")
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        wanted = "Give one number or label for each example"
        raise Refusal("y", f"{wanted}. This has the shape {array.shape}.")
    if array.dtype.kind in "US" and not isinstance(y, np.ndarray):
        array = np.array(y, object).ravel()  # NumPy has made text of any numbers among the labels.
    if array.dtype.kind in "UST":
        return array.astype(str) if array.dtype.kind == "S" else array
    if array.dtype == object and all(isinstance(label, str) for label in array):
        return array
    return _numbers(array, "y", "Give all numbers or all labels, with no gaps.")


def _array(values: Any, field: str) -> np.ndarray:
    if hasattr(values, "toarray"):
        raise Refusal(field, "A sparse matrix must be made dense first, with toarray().")
    if hasattr(values, "detach"):  # A tensor may be part of a graph.
        values = values.detach().cpu()
    if hasattr(values, "filled") and values.mask.any():
        raise Refusal(field, "Some values are masked. Fill them, or leave their rows out.")
    try:
        return np.asarray(values)
    except ValueError:
        raise Refusal(field, "Every row must have the same number of values.") from None


def _numbers(array: np.ndarray, field: str, otherwise: str) -> np.ndarray:
    if array.dtype.kind in "biuf":
        return array
    if array.dtype == object and not any(isinstance(value, str) for value in array.flat):
        try:
            return array.astype(np.float64)
        except (TypeError, ValueError, OverflowError):
            pass
    raise Refusal(field, otherwise)


def with_rows(experiment: Experiment, source: Source) -> Experiment:
    """Two labels get a logistic model and more get softmax, unless a model is stated."""
    changes: dict[str, Any] = {"data": OwnData(source=source)}
    if source.classes and "model" not in experiment.model_fields_set:
        changes["model"] = LogisticModel() if len(source.classes) <= 2 else SoftmaxModel()
    return experiment.model_copy(update=changes)


def rows_for(experiment: Experiment) -> Source | None:
    """The rows of an experiment that cannot make its own."""
    data = experiment.data
    if isinstance(data, TableData):
        from descent_lab.settings import Settings
        from descent_lab.tables import TableStore

        return TableStore(Settings()).source(data.id, data.x, data.y, data.positive)
    return _held_if_needed(data.source, experiment) if isinstance(data, OwnData) else None


def _held_if_needed(source: Source, experiment: Experiment) -> Source:
    """Large data streams, unless the experiment needs it all at once and memory has the room."""
    ours = [each for each in experiment.optimizers or [] if isinstance(each, Optimizer)]
    sorts = any(optimizer.order == "sorted" for optimizer in ours)
    powers = experiment.model.powers
    cells = source.rows * (term_count(source.features, powers) + 1)
    if cells > sizes.HELD_CELLS and (experiment.holdout or powers > 1 or sorts):
        import psutil

        source = copy(source)
        # Loading holds the rows and up to two copies of them.
        source.held_cells = max(psutil.virtual_memory().available // 24, sizes.HELD_CELLS)
    return source
