"""The view's choices of an optimizer, and the sweep in a recording."""

import re

from playwright.sync_api import expect

import descent_lab as dl
from tests.browser import test_recordings

open_file = test_recordings.open_file


def test_choices_of_an_optimizer_stay_with_it_when_another_is_removed(visit):
    typed = {"kind": "formula", "update": "theta = theta - rate*g"}
    optimizers = [{"label": label, "steps": 5, "rule": typed} for label in "ABCD"]
    view = {"shade": 2, "overlays": {"path": 2}, "controls": ["rate:2"]}
    lab = visit({"experiment": {"optimizers": optimizers}, "view": view}, webgl=False).rest()

    def view_without(label):
        lab.button(f"Settings of {label}").click()
        lab.button("Remove this optimizer").click()
        expect(lab.page.locator(".card h2", has_text=label)).to_have_count(0)
        return lab.rest().read("JSON.parse(JSON.stringify(state.scene.view))")

    formulas = lab.page.get_by_label("The rule’s formulas")
    lab.button("Settings of C").click()
    formulas.fill("not yet run")
    lab.page.keyboard.press("Escape")
    assert view_without("A") == {"shade": 1, "overlays": {"path": 1}, "controls": ["rate:1"]}
    for label, text in (("C", "not yet run"), ("D", typed["update"])):
        lab.button(f"Settings of {label}").click()
        expect(formulas).to_have_value(text)
        lab.page.keyboard.press("Escape")
    assert view_without("C") == {}


def test_a_recorded_sweep_does_not_offer_to_run_a_cell(open_file, tmp_path):
    result = dl.run({"optimizers": [{"batch_size": 5, "steps": 20}]})
    path = result.save(tmp_path / "a.html", view={"overlays": {"sweep": True}})
    lab = test_recordings.drawn(open_file(path))
    expect(lab.page.locator(".sweep-reading")).to_have_text(re.compile("^Near is 99%"))
