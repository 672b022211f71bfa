"""Same settings, same page: whatever the route, an explorer equals the one that its repr opens.

The controls are read off the page, so a new one is tried here as soon as it is drawn.
"""

import json
import random
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import mlwidgets as mlw
from explorers import act, drawer_names, drawn, error_shown, send
from mlwidgets.views.page import finished_page

#: Not tried: they halt the work that is under test, or start a search of many seconds.
AVOIDED = {"stop", "pause_advice", "auto", "forest", "boosting"}
STEPS = 14


class Controls(HTMLParser):
    """Each control that is enabled: its action, its argument, and the values that it can send."""

    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if "disabled" in given:
            return
        if tag == "option" and given["value"] not in AVOIDED:
            self.found[-1][2].append(given["value"])
        elif "data-action" in given and "data-reply" not in given:
            arg = json.loads(given.get("data-arg") or "null")
            self.found.append((given["data-action"], arg, self.values(tag, given)))

    @staticmethod
    def values(tag, given):
        if given.get("type") == "checkbox":
            return ["checked" not in given]
        if given.get("type") == "range":
            places = np.linspace(float(given["min"]), float(given["max"]), 7)[1:5]
            places = 10**places if "data-log" in given else places
            whole = given["step"] == "1" or given.get("data-log") == "whole"
            return (places.round() if whole else places).tolist()
        return [None] if tag == "button" else []


def visits():
    rng, n = np.random.default_rng(0), 150
    person = np.repeat(np.arange(n // 5), 5)
    level = rng.normal(size=n // 5)[person]
    return pd.DataFrame(
        {
            "person": [f"p{each}" for each in person],
            "pulse": (70 + 9 * level + rng.normal(size=n)).round(1),
            "weight": rng.normal(80, 9, n).round(1),
            "ward": rng.choice(["east", "west", "north"], n),
            "ill": np.where(level + rng.normal(0, 0.5, n // 5)[person] > 0.3, "yes", "no"),
        }
    )


def flats():
    rng, n = np.random.default_rng(1), 120
    df = pd.DataFrame({"area": rng.normal(80, 15, n).round(1), "noise": rng.normal(size=n)})
    df["zone"] = rng.choice(["old", "new"], n)
    log_rent = 6 + 0.01 * df["area"] + 0.3 * (df["zone"] == "new") + rng.normal(0, 0.1, n)
    return df.assign(rent=np.exp(log_rent).round())


def shops():
    return mlw.datasets.sales().query("shop < 'E' and week < '2023-06'")


def touch(w, chance):
    """Use one control, or the picture or the curve, without waiting for what that starts."""
    screen = w._show()
    if chance.random() < 0.15:
        x, y, action = chance.random(), chance.random(), chance.choice(["main", "curve"])
        where = {"x": x, "y": y, "x0": x, "y0": y, "width": 500, "height": 400}
        for phase in ("press", "release"):
            send(screen, action, None, where | {"phase": phase})
        return action, (x, y)
    by_action = {}
    for pane in screen.root:
        for action, arg, values in Controls(pane.html).found:
            if values and action not in AVOIDED - {"auto"}:
                by_action.setdefault(action, []).append((arg, values))
    action = chance.choice(sorted(by_action) + 3 * sorted({"set", "model"} & set(by_action)))
    arg, values = chance.choice(by_action[action])
    send(screen, action, arg, value := chance.choice(values))
    return action, arg, value


def assert_same(w, fresh):
    pd.testing.assert_frame_equal(w.scores, fresh.scores, check_exact=True)
    assert [(n.kind, n.text) for n in w.notes] == [(n.kind, n.text) for n in fresh.notes]
    assert w.to_code("df") == fresh.to_code("df")
    assert repr(w.get_params()) == repr(fresh.get_params())
    pd.testing.assert_frame_equal(w.to_frame(), fresh.to_frame())
    saved = [finished_page(each._state).header.tiles for each in (w, fresh)]
    for tiles in (drawn(w).page.header.tiles, saved[0]):
        assert [tile.value for tile in tiles] == [tile.value for tile in saved[1]]


def reopened(w, df):
    opener, _, arguments = repr(w).partition("(")
    table = arguments.split(",")[0].removesuffix(")")
    return eval(f"{opener}({arguments}", {"mlw": mlw, "np": np, table: df} | imports(w))


def imports(w):
    names = {}
    exec("\n".join(w.to_code("df").split("\n\n")[0].splitlines()), names)
    return names


@pytest.mark.parametrize(
    ("make", "target", "seed"),
    [
        (visits, "ill", 0),
        (visits, "ill", 1),
        (flats, "rent", 2),
        (flats, "rent", 3),
        (flats, None, 4),
        (shops, "units", 5),
    ],
)
def test_any_run_of_actions_ends_where_its_repr_opens(
    make, target, seed, state_folder, monkeypatch
):
    monkeypatch.delenv("MLWIDGETS_ADVICE")
    df, chance, route = make(), random.Random(seed), []
    w = mlw.explore(df, target, horizon=3 if make is shops else None)
    opening = repr(w)
    act(w, "listening")
    for step in range(1, STEPS + 1):
        route.append(touch(w, chance))
        print(route[-1])
        if chance.random() < 0.7:  # Otherwise the next action finds work in progress.
            drawn(w)
        if step % 7 == 0:
            assert_same(w, reopened(w, df))
    end, undone = repr(w), 0
    while w._state.undo_stack.past:
        w.undo()
        undone += 1
    assert repr(w) == opening
    for _ in range(undone):
        w.redo()
    assert repr(w) == end
    for name in set(drawer_names(w)) - {"learning_curve", "importance"}:  # Those refit.
        act(w, "drawer", name)
        assert not error_shown(w)
    w.close()
