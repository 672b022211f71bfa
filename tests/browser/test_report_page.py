"""The report, opened from disk with no kernel."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import mlwidgets as mlw
from lab import watched_page


@contextmanager
def opened(browser, path, **options):
    page, faults = watched_page(browser, **options)
    with page.context:
        page.goto(path.as_uri())
        yield page
    assert faults == []


def accuracy(w, **settings):
    return f"{100 * w.set_params(**settings).scores.loc['accuracy', 'cv']:.1f}%"


@pytest.fixture
def lesson():
    return mlw.KNNExplorer(mlw.datasets.iris()[::3], "species", controls=["n_neighbors", "scale"])


def test_slider_curve_and_buttons_show_what_python_would(browser, tmp_path, lesson):
    best = lesson.n_neighbors
    lesson.to_html(tmp_path / "lesson.html")
    with opened(browser, tmp_path / "lesson.html") as page:
        scores, k = page.locator(".mlw-scores"), page.locator(".mlw-param-n_neighbors .mlw-value")
        expect(page.locator(".mlw-control")).to_have_count(2)
        before = page.locator(".mlw-main .mlw-drawing").inner_html()
        page.locator(".mlw-param-n_neighbors .mlw-slider").press("End")
        assert int(k.input_value()) > 20
        expect(scores).to_contain_text(accuracy(lesson, n_neighbors=int(k.input_value())))
        assert page.locator(".mlw-main .mlw-drawing").inner_html() != before

        page.locator(".mlw-curve .mlw-pad").click(position={"x": 3, "y": 30})
        expect(k).to_have_value("1")
        expect(scores).to_contain_text(accuracy(lesson, n_neighbors=1))

        page.get_by_role("button", name="none").click()
        expect(k).to_have_value(str(best))
        expect(scores).to_contain_text(accuracy(lesson, n_neighbors=best, scale=None))


def test_it_reads_with_scripts_off(browser, tmp_path, lesson):
    lesson.to_html(tmp_path / "lesson.html")
    with opened(browser, tmp_path / "lesson.html", java_script_enabled=False) as page:
        assert accuracy(lesson) in page.locator(".mlw-scores").inner_text()
        assert page.locator(".mlw-main .mlw-drawing").is_visible()
        assert page.locator(".mlw-rail .mlw-slider").is_disabled()


def test_a_teacher_can_hide_the_best_value(browser, tmp_path, lesson):
    lesson.to_html(tmp_path / "shown.html")
    lesson.to_html(tmp_path / "hidden.html", show_best=False)
    assert "Best k" in (tmp_path / "shown.html").read_text(encoding="utf-8")
    assert "Best k" not in (tmp_path / "hidden.html").read_text(encoding="utf-8")
    with opened(browser, tmp_path / "hidden.html") as page:
        expect(page.locator(".mlw-param-n_neighbors .mlw-value")).to_have_value("5")


def test_the_threshold_moves_the_scores(browser, tmp_path):
    flowers = mlw.datasets.iris()[50::2]
    w = mlw.KNNExplorer(flowers, "species", n_neighbors=9, controls=["threshold"])
    w.to_html(tmp_path / "lesson.html")
    with opened(browser, tmp_path / "lesson.html") as page:
        page.locator(".mlw-param-threshold .mlw-slider").press("Home")
        expect(page.locator(".mlw-scores")).to_contain_text(accuracy(w, threshold=0.01))
