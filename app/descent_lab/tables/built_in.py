"""Real tables that Plotly and scikit-learn ship, read from where they are installed."""

import gzip
from importlib.util import find_spec
from pathlib import Path
from typing import Any

PIXELS = [f"pixel_{row}_{column}" for row in range(8) for column in range(8)]
_WINE = """alcohol malic_acid ash alcalinity_of_ash magnesium total_phenols flavanoids
nonflavanoid_phenols proanthocyanins color_intensity hue od280_od315 proline"""
_NUCLEI = """radius texture perimeter area smoothness compactness concavity concave_points symmetry
fractal_dimension"""
_TUMOUR = [form.format(n) for form in ("mean_{}", "{}_error", "worst_{}") for n in _NUCLEI.split()]

# `model` is the kind that suits these columns. `x_for_softmax` is there if y has several classes.
BUILT_IN: list[dict[str, Any]] = [
    {
        "id": "tips",
        "title": "Restaurant tips",
        "credit": "Bryant and Smith (1995), Practical Data Analysis, as shipped with Plotly.",
        "x": ["total_bill"],
        "y": "tip",
        "positive": None,
        "model": "linear",
    },
    {
        "id": "gapminder",
        "title": "Life expectancy",
        "credit": "Free data from gapminder.org (CC BY), as shipped with Plotly.",
        "x": ["year"],
        "y": "lifeExp",
        "positive": None,
        "model": "linear",
    },
    {
        "id": "iris",
        "title": "Iris flowers",
        "credit": "Anderson (1935) and Fisher (1936), as shipped with Plotly.",
        "x": ["petal_width"],
        "y": "species",
        "positive": "virginica",
        "model": "logistic",
        "x_for_softmax": ["petal_length", "petal_width"],
        "title_for_softmax": "Three irises",
    },
    {
        "id": "diabetes",
        "title": "Diabetes progression",
        "credit": "Efron, Hastie, Johnstone and Tibshirani (2004), as shipped with scikit-learn.",
        "x": ["bmi"],
        "y": "progression",
        "positive": None,
        "model": "linear",
    },
    {
        "id": "breast_cancer",
        "title": "Breast cancer",
        "credit": "Wolberg, Street and Mangasarian (1995), UCI, as shipped with scikit-learn.",
        "x": ["mean_radius", "mean_texture"],
        "y": "diagnosis",
        "positive": "malignant",
        "model": "logistic",
    },
    {
        "id": "wine",
        "title": "Three wines",
        "credit": "Forina and others, PARVUS, UCI, as shipped with scikit-learn.",
        "x": ["alcohol", "flavanoids"],
        "y": "cultivar",
        "positive": None,
        "model": "softmax",
        "x_for_softmax": ["alcohol", "flavanoids"],
    },
    {
        "id": "digits",
        "title": "Handwritten digits",
        "credit": "Alpaydin and Kaynak (1998), UCI, as shipped with scikit-learn.",
        "x": PIXELS,
        "y": "digit",
        "positive": None,
        "model": "softmax",
        "x_for_softmax": PIXELS,
    },
]
TITLES: dict[str, str] = {table["id"]: table["title"] for table in BUILT_IN}


def holds_classes(id: str, column: str) -> bool:
    return any((t["id"], t["y"]) == (id, column) and "x_for_softmax" in t for t in BUILT_IN)


def text_of(id: str) -> bytes:
    if id == "diabetes":
        x, y = (_lines(f"diabetes_{part}.csv.gz") for part in ("data_raw", "target"))
        header = b"age sex bmi bp s1 s2 s3 s4 s5 s6 progression"
        return b"\n".join([header, *map(b" ".join, zip(x, y, strict=True))])
    if id == "digits":
        return _csv([*PIXELS, "digit"], _lines("digits.csv.gz"))
    if id == "wine":
        return _csv([*_WINE.split(), "cultivar"], _lines("wine_data.csv")[1:])
    if id == "breast_cancer":
        first, *rows = _lines("breast_cancer.csv")
        labels = first.split(b",")[2:]
        return _csv([*_TUMOUR, "diagnosis"], [row[:-1] + labels[int(row[-1:])] for row in rows])
    return _unpack("plotly", f"package_data/datasets/{id}.csv.gz")


def _csv(names: list[str], rows: list[bytes]) -> bytes:
    return b"\n".join([",".join(names).encode(), *rows])


def _lines(name: str) -> list[bytes]:
    return _unpack("sklearn", f"datasets/data/{name}").splitlines()


def _unpack(package: str, path: str) -> bytes:
    data = shipped_with(package, path).read_bytes()
    return gzip.decompress(data) if path.endswith(".gz") else data


def shipped_with(package: str, path: str) -> Path:
    """A file of an installed package, found without the time it takes to import it."""
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent / path
