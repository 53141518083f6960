"""The compiled functions that Python calls: the loop's way in, and the `accelerated` ones."""

import inspect
from typing import Any

import numpy as np
from numba import float64, from_dtype, int64, types, uint32, uint64

from descent_lab.engine import lasso
from descent_lab.engine.arrays import Floats
from descent_lab.engine.compiled import KERNELS
from descent_lab.engine.compiled.compiling import EXACT, FAST, kernel
from descent_lab.engine.compiled.course import deal, walk
from descent_lab.engine.compiled.machine import SHAPE, TABLE, VECTOR
from descent_lab.engine.compiled.records import RUN
from descent_lab.engine.orders import Places
from descent_lab.engine.random import bell


def permutation(key: np.uint64, size: int) -> Places:
    places = np.empty(size, np.uint32)
    for k in range(size):
        deal(key, places, k)
    return places


def fill_bell(key: np.uint64, first: int, out: Floats) -> None:
    for i in range(len(out)):
        out[i] = bell(key, first + i)


def core(name: str) -> Any:
    for function, arguments in (
        (permutation, (uint64, int64)),
        (fill_bell, (uint64, int64, VECTOR)),
        (inspect.unwrap(lasso.clear_below), (TABLE, int64, int64)),
    ):
        KERNELS[function.__name__] = kernel(name, function, arguments, EXACT)
    runs, tables = from_dtype(RUN)[::1], float64[:, :, ::1]
    given = (int64, TABLE, uint32[::1], SHAPE, runs, tables, TABLE, int64[:, ::1], tables, int64)
    return kernel(name, walk, types.void(*given), FAST)
