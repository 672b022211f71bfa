"""The automatic record, and the offer of it on a re-run."""

import pytest

import mlwidgets as mlw
from explorers import act, drawn, error_shown
from mlwidgets.analysis.saving import autosave
from tunings import flats


def opened(df=None, target="rent", **options):
    """The same call, as running a cell again makes it."""
    w = mlw.explore(flats() if df is None else df, target, **options)
    drawn(w)
    return w


def offer(w):
    return drawn(w).banner.html


def test_a_rerun_opens_as_its_code_says_and_offers_the_last_tuning(state_folder):
    first = opened(alpha=1)
    assert offer(first) == "" and not state_folder.exists()
    act(first, "set", "alpha", 30)
    act(first, "pin")
    for _ in range(2):  # An untouched run does not replace it.
        w = opened(alpha=1)
        assert w.alpha == 1 and "alpha = 30, 1 pin" in offer(w)
    act(w, "last_tuning")
    assert w.pinned.equals(first.pinned) and w.alpha == 30 and offer(w) == ""


def test_the_offer_outlasts_new_tuning_until_it_is_dismissed(state_folder):
    act(opened(), "set", "alpha", 30)
    w = opened()
    act(w, "set", "alpha", 2)
    assert "alpha = 30" in offer(w)
    assert act(w, "dismiss", "last tuning").banner.html == ""
    assert "alpha = 2" in offer(opened())


def test_running_the_notebooks_code_does_not_replace_what_was_tuned_by_hand(state_folder):
    act(opened().set_params(alpha=2), "set", "alpha", 30)
    drawn(opened().set_params(alpha=2))
    assert "alpha = 30" in offer(opened())


def test_what_the_code_comes_to_anyway_is_not_offered(state_folder):
    drawn(opened().set_params(alpha=2))
    w = opened()
    assert "alpha = 2" in offer(w)
    assert offer(w.set_params(alpha=2)) == "" == offer(opened(alpha=2))


def test_it_is_offered_on_newer_rows_but_not_elsewhere(state_folder, monkeypatch, tmp_path):
    act(opened(), "set", "alpha", 30)
    assert offer(opened(flats(150, seed=3).assign(new=1)))
    assert not offer(opened(target="area"))
    assert not offer(opened(model="svr"))
    assert not offer(opened(flats().add_prefix("other ").assign(rent=flats().rent)))
    monkeypatch.chdir(tmp_path)
    assert not offer(opened())


def test_two_calls_on_one_table_keep_their_own(state_folder):
    act(opened(degree=1), "set", "alpha", 30)
    act(opened(degree=2), "set", "alpha", 40)
    assert "alpha = 30" in offer(opened(degree=1))


def test_a_search_alone_is_no_tuning(state_folder):
    options = {"model": "auto", "cv": 2, "features": ["area"]}
    w = opened(flats(40), **options)
    assert not state_folder.exists()
    act(w, "pin")
    assert "1 pin" in offer(opened(flats(40), **options))


def test_closing_keeps_a_change_that_had_no_time(state_folder):
    w = opened()
    w._scheduler.close()
    w.alpha = 30
    w.close()
    assert "alpha = 30" in offer(opened())


def test_it_is_private_bounded_and_holds_no_rows(state_folder, monkeypatch):
    monkeypatch.setattr(autosave, "MOST_FILES", 2)
    state_folder.mkdir(0o700)
    (state_folder / "notes.json").write_text("the user's own")
    for seed in range(4):
        drawn(opened(random_state=seed).set_params(excluded=[seed]))
    files = list(state_folder.glob("tuning-*"))
    assert len(files) == 2 and (state_folder / "notes.json").exists()
    for file in files:
        assert file.stat().st_mode & 0o077 == 0
        assert not any(f"{value:.2f}" in file.read_text() for value in flats().rent)


def test_only_a_shown_explorer_is_kept_and_only_while_it_is_on(state_folder, monkeypatch):
    mlw.explore(flats(), "rent").set_params(alpha=3).close()
    act(mlw.Sandbox(n_samples=40).explorer, "set", "n_neighbors", 4)
    monkeypatch.setenv("MLWIDGETS_AUTOSAVE", "0")
    act(opened(), "set", "alpha", 30)
    assert not state_folder.exists()


@pytest.mark.parametrize("fault", ["damaged", "not a folder"])
def test_trouble_with_the_folder_disturbs_nothing(state_folder, fault):
    if fault == "damaged":
        act(opened(), "set", "alpha", 30)
        assert state_folder.stat().st_mode & 0o077 == 0
        next(state_folder.iterdir()).write_text("{")
    else:
        state_folder.write_text("")
    w = opened()
    act(w, "set", "alpha", 3)
    assert (offer(w), error_shown(w), w.alpha) == ("", "", 3)


def test_a_record_that_parses_but_makes_no_sense_is_passed_over(state_folder):
    act(opened(), "set", "alpha", 30)
    file = next(state_folder.iterdir())
    file.write_text(file.read_text().replace('"alpha": 30.0', '"features": 30.0'))
    w = opened()
    assert (offer(w), error_shown(w)) == ("", "") and drawn(w).page


def test_a_nudge_before_restore_loses_no_pin_and_no_name(state_folder):
    def clusters():
        return opened(flats()[["area", "rent"]], None, n_clusters=3)

    first = clusters()
    act(first, "rename", 0, "small")
    act(first, "pin")
    act(clusters(), "set", "n_clusters", 4)
    last = clusters()
    act(last, "last_tuning")
    assert len(last._state.pins) == 1
    assert last.set_params(n_clusters=3).names == first.names


def test_names_that_are_hidden_at_this_k_are_saved_whatever_an_unused_column_does(tmp_path):
    df, options = flats(), {"features": ["area", "rent"]}
    w = mlw.KMeansExplorer(df, n_clusters=4, **options)
    names = w.names = dict(enumerate("abcd"))
    w.set_params(n_clusters=2).save(tmp_path / "w.json")
    again = mlw.KMeansExplorer(df.assign(floor=0), **options).restore(tmp_path / "w.json")
    assert again.set_params(n_clusters=4).names == names
