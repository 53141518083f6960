"""What a panel says of its picture is true, and can be read."""

from playwright.sync_api import expect

GIVEN = {"label": "Mine", "iterates": [[0, 0], [1, 1]]}
SGD = {"label": "SGD", "batch_size": 1, "steps": 20}


def test_only_a_start_that_can_move_offers_to_be_dragged(visit):
    lab = visit({"experiment": {"optimizers": [SGD]}}, webgl=False).rest()
    hint, grip = lab.page.locator("#panel-data .hint"), lab.page.locator(".start-handle")
    expect(hint).to_contain_text("drag a ring")
    lab.read(f"changeExperiment((draft) => Object.assign(draft, {{ optimizers: [{GIVEN}] }}))")
    assert "drag" not in lab.rest().read("panels.data.hint.textContent")

    lab.open("?lesson=two-passes").rest()
    assert grip.locator("visible=true").count() == 0


def test_a_learning_curve_names_the_optimizer_that_fits_it(visit):
    model = {"kind": "formula", "expression": "t0 + t1*tanh(x)"}
    experiment = {"model": model, "optimizers": [GIVEN, SGD]}
    lab = visit({"experiment": experiment, "view": {"curve": "learning"}}, webgl=False).rest()
    lab.read("panels.cost.arrived()")
    assert "fitted by SGD" in lab.read("panels.cost.hint.textContent")


def test_a_parameter_has_one_name_in_every_panel(visit):
    view = {"curve": "theta", "curve_parameter": 1}
    lab = visit({"experiment": {"optimizers": [SGD]}, "view": view}, webgl=False).rest()
    names = lab.read("[panels.cost.hint.textContent, state.landscape.plane.labels[1]]")
    assert names == ["θ₁ (slope)"] * 2


def test_a_heading_that_is_cut_short_can_be_read_in_full(visit):
    data, model = {"shape": "moons"}, {"kind": "logistic"}
    experiment = {"data": data, "model": model, "holdout": 0.3, "optimizers": [SGD]}
    phone = {"width": 360, "height": 740}
    lab = visit({"experiment": experiment}, webgl=False, viewport=phone).rest()
    is_cut = "panels.data.hint.scrollWidth > panels.data.hint.clientWidth"
    assert lab.read(is_cut)
    assert lab.read("panels.data.title.title").endswith("hollow points are held out")
    lab.page.locator("#panel-data").get_by_role("button", name="Enlarge").click()
    assert not lab.rest().read(is_cut)
