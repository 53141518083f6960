"""Modules and runs of every kind work, or get a clear message. Memory stays bounded."""

import copy
import errno
import gc
import os
import subprocess
import sys
import threading
import warnings

import numpy as np
import pytest
import torch
from torch import nn

import descent_lab as dl
from descent_lab.pytorch import row_store
from tests.hosts.pytorch.support import X, Y, cost, network, train, true_costs


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm, self.out = nn.LSTM(1, 3, batch_first=True), nn.Linear(3, 2)
        self.nothing = nn.Parameter(torch.empty(0))
        self.register_buffer("mask", torch.ones(2, dtype=torch.bool))

    def forward(self, x):
        return self.out(self.lstm(x[..., None])[0][:, -1]) * self.mask


def tied():
    model = network(nn.Linear(8, 8), nn.Linear(8, 8))
    model[2].weight = model[1].weight
    return model


def convolutional():
    layers = nn.Unflatten(1, (2, 2, 2)), nn.Conv2d(2, 8, 2), nn.BatchNorm2d(8), nn.Flatten()
    return network(*layers).to(memory_format=torch.channels_last)


def scripted():
    with warnings.catch_warnings(action="ignore"):
        return torch.jit.script(network(nn.BatchNorm1d(8)))


def in_its_own_precision(model):
    return nn.functional.cross_entropy(model(X.to(next(model.parameters()).dtype)).double(), Y)


MODULES = {
    "tied": tied,
    "frozen": lambda: network(nn.Linear(8, 8).requires_grad_(False)),
    "recurrent": Recurrent,
    "convolutional": convolutional,
    "scripted": scripted,
    "spectral norm": lambda: network(nn.utils.parametrizations.spectral_norm(nn.Linear(8, 8))),
    "double": lambda: network().double(),
    "half": lambda: network().half(),
    "bfloat16": lambda: network(nn.BatchNorm1d(8)).bfloat16(),
}


@pytest.mark.parametrize("name", MODULES)
def test_a_module_gives_its_own_costs(name, monkeypatch):
    monkeypatch.setattr(row_store, "IN_MEMORY", 1_500)
    torch.manual_seed(0)
    recorder, copies = train(MODULES[name](), 8, in_its_own_precision, torch.optim.SGD, 0.3)
    expected = true_costs(copies, range(9), in_its_own_precision)
    for plane in ("principal", "random", "line"):
        result = recorder.result(plane=plane)
        assert result[0].trace.true_cost == pytest.approx(expected, rel=1e-6)
        assert result[0].trace.cost[-1] == pytest.approx(expected[-1], rel=1e-6)
        assert np.isfinite(result.surface(size=2).z).all()
    if name == "frozen":
        assert torch.equal(result.module_at([3])[1].weight, copies[0][1].weight)


def test_a_layer_may_be_thawed_and_a_buffer_may_grow():
    model = network()
    model[0].requires_grad_(False)
    model.register_buffer("log", torch.zeros(1))
    recorder, copies = train(model, 4)
    optimizer = torch.optim.SGD(model.requires_grad_().parameters(), 0.3)
    for n in range(4):
        cost(model).backward()
        optimizer.step()
        model.log = torch.zeros(n)
        recorder.step()
        copies.append(copy.deepcopy(model))
    assert recorder.result()[0].trace.true_cost.tolist() == true_costs(copies, range(9))
    model[2] = nn.Linear(8, 3)
    with pytest.raises(ValueError, match=r"2\.weight has gone or has changed its shape"):
        recorder.step()


def test_weights_are_followed_when_they_are_replaced():
    recorder, model = counter()
    model.weight.data = torch.ones(10, 100)
    recorder.step()
    model.load_state_dict({"weight": torch.full((10, 100), 2.0)}, assign=True)
    recorder.step()
    model.double().weight.data += 1
    recorder.step()
    assert recorder.result()[0].trace.true_cost.tolist() == [0, 1, 2, 3]


def test_a_race_keeps_each_ones_frozen_weights():
    runs = [train(network(nn.Linear(8, 8).requires_grad_(False), seed=n), 3) for n in (1, 2)]
    for path, (_, copies) in zip(runs[0][0].result(runs[1][0]), runs, strict=True):
        assert path.trace.true_cost.tolist() == true_costs(copies, range(4))


@pytest.mark.parametrize("bias", [False, True])
def test_one_or_two_parameters_lose_nothing(bias):
    recorder, _ = train(nn.Linear(1, 1, bias), 10, lambda m: (m(X[:, :1] + 1) - 3).square().mean())
    result = recorder.result()
    assert result.explained == pytest.approx(1)
    assert result[0].trace.cost == pytest.approx(result[0].trace.true_cost, rel=1e-4)
    assert result.figure().data and recorder.result(plane="random").figure().data


@pytest.mark.parametrize("steps", [0, 1])
def test_a_path_that_has_hardly_begun_can_be_shown(steps):
    result = train(network(), steps)[0].result()
    assert result[0].steps == steps and np.ptp(result.surface(size=3).z, axis=0).all()


def test_a_cost_may_differentiate_and_may_be_taken_in_any_mode():
    def slope(model):
        x = X.clone().requires_grad_()
        return torch.autograd.grad(model(x).sum(), x, create_graph=True)[0].square().mean()

    recorder, copies = train(network(), 3, slope)
    with torch.inference_mode(), torch.autocast("cpu"):
        result = recorder.result()
    assert result[0].trace.true_cost.tolist() == true_costs(copies, range(4), slope)
    assert np.isfinite(result.surface(size=2).z).all()


def test_a_run_that_diverges_ends_and_leaves_the_others_their_plane():
    def squares(model):
        return (model(X) - 1).square().mean()

    sound, _ = train(network(), 10, squares, label="Sound")
    for steps, words in ((5, "blew up"), (300, "NaN or huge")):
        wild, _ = train(network(), steps, squares, torch.optim.SGD, 30, label="Wild")
        alone, raced = wild.result(), wild.result(sound)
        assert alone[0].status == raced[0].status == "diverged" and words in alone[0].message
        assert alone[0].trace.step.tolist() == [*range(alone[0].steps + 1)]
        assert np.isfinite(alone.surface(size=11).z).all() and alone.figure("cost").data
        assert raced[1].trace.theta == pytest.approx(sound.result()[0].trace.theta, abs=1e-4)
        assert raced.surface(size=2).x == pytest.approx(sound.result().surface(size=2).x, 1e-3)
        assert wild.result(sound, plane="line").figure().data


def counting(recorder, model, steps):
    """Every weight is the number of its step."""
    for step in range(1, steps + 1):
        model.weight.data.fill_(step)
        recorder.step()
    trace = recorder.result()[0].trace
    assert trace.true_cost.tolist() == trace.step.tolist()
    return trace.step


def counter(**options):
    model = nn.Linear(100, 10, bias=False)
    model.weight.data.zero_()
    return dl.Recorder(model, lambda m: m.weight.min(), **options), model


def test_a_long_path_is_thinned_and_spilled_and_cleaned_up(tmp_path, monkeypatch):
    def spilled():
        return [os.fstat(file.fileno()).st_size for file in files if not file.closed]

    def noted(**options):
        assert options["dir"] == tmp_path
        files.append(opened(**options))
        return files[-1]

    files, opened = [], row_store.tempfile.TemporaryFile
    monkeypatch.setattr(row_store.tempfile, "TemporaryFile", noted)
    monkeypatch.setattr(row_store, "IN_MEMORY", 10 * 4_000)
    recorder, model = counter(folder=tmp_path, max_points=60)
    steps = counting(recorder, model, 5_000)
    assert len(steps) == 60 and steps[:3].tolist() == [0, 1, 2] and steps[-1] == 5_000
    assert np.diff(steps).max() < 500
    assert spilled() == [49 * 4_000]
    result = recorder.result()
    del recorder
    gc.collect()
    assert not spilled() and not [*tmp_path.iterdir()] and result.surface(size=2).z.shape == (2, 2)
    assert counting(*counter(max_points=2), 50).tolist() == [0, 50]


def test_a_full_disk_does_not_stop_training(monkeypatch):
    def full(**_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(row_store, "IN_MEMORY", 10 * 4_000)
    monkeypatch.setattr(row_store.tempfile, "TemporaryFile", full)
    with pytest.warns(RuntimeWarning, match="only 11 points.*No space") as warned:
        steps = counting(*counter(), 200)
    assert len(warned) == 1 and len(steps) >= 10 and steps[-1] == 200


def locked():
    model = network()
    model.lock = threading.Lock()
    return model


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: dl.Recorder(network, cost), "module: Give a torch.nn.Module"),
        (lambda: dl.Recorder(nn.LazyLinear(2), cost), "weight is lazy. Run one batch"),
        (lambda: dl.Recorder(network().to("meta"), cost), "on the meta device"),
        (lambda: dl.Recorder(nn.Linear(4, 2, dtype=torch.cfloat), cost), "weight is complex"),
        (lambda: dl.Recorder(network().requires_grad_(False), cost), "all are frozen"),
        (lambda: dl.Recorder(locked(), cost), "module: .*deepcopy fails.*lock"),
        (lambda: dl.Recorder(network(), nn.MSELoss()), "cost: Give a function of the module"),
        (lambda: dl.Recorder(network(), lambda: 1), "cost: Give a function of the module"),
        (lambda: dl.Recorder(network(), lambda m: m(X)), "cost: .* returned 192"),
        (lambda: dl.Recorder(network(), lambda m: None), "cost: .* not a NoneType"),
        (lambda: dl.Recorder(network(), lambda m: np.nan), "cost: It is nan at the start"),
        (lambda: counter(max_points=1), "max_points: "),
        (lambda: counter(folder="no/such"), "folder: There is no folder"),
        (lambda: counter()[0].result(plane="pca"), "plane: The planes are principal, random, line"),
        (lambda: counter()[0].watch(), "Watching needs a notebook"),
        (lambda: counter()[0].result("random"), 'plane="random"'),
        (lambda: counter()[0].result(plane="line"), "plane: A line needs two different ends"),
        (lambda: dl.view([counter()[0]] * 3, plane="line"), "plane: .* there are 3"),
        (lambda: dl.view([counter()[0]], optimizers=["adam"]), "optimizers: Recorders take only"),
        (lambda: counter()[0].result(train(network(), 0)[0]), "recorders: .* differ in 0.bias"),
        (lambda: counter()[0].result().module_at([1]), "theta: Give two"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_pytorch_is_imported_only_when_it_is_used():
    code = "import sys; from descent_lab import *; view('bowl', [[1, 2]]); print(*sys.modules)"
    assert "torch" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
