import csv
import errno
import io
import json
from html.parser import HTMLParser
from xml.etree import ElementTree

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from nbconvert import HTMLExporter, LatexExporter
from traitlets.config import Config

import mlwidgets as mlw
from explorers import act, assert_script_agrees, drawer_names
from mlwidgets.analysis.export.spreadsheet import safe_csv

NASTY = ['<img src=x onerror="alert(1)">', "=1+1", "$a$ 'b' \"c\"\nimport os", "</style><b>&amp;"]


@pytest.fixture
def nasty():
    rng = np.random.default_rng(0)
    columns = [rng.normal(size=80), rng.normal(size=80), rng.choice(NASTY, 80)]
    return pd.DataFrame(dict(zip(NASTY, [*columns, rng.choice(NASTY, 80)], strict=True)))


def tags(markup):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(markup)
    return found


@pytest.mark.parametrize(
    ("model", "target"), [("knn", NASTY[3]), ("least_squares", NASTY[0]), ("kmeans", None)]
)
def test_users_text_stays_text(nasty, model, target, tmp_path):
    w = mlw.explore(nasty, target, model=model)
    assert_script_agrees(w, nasty)
    w.to_html(tmp_path / "report.html")
    pages = [(tmp_path / "report.html").read_text(encoding="utf-8")]
    for name in drawer_names(w):
        act(w, "drawer", name)
        pages += [pane.html for pane in w._screen.root]
    assert [tag for tag, _ in tags(pages[0])].count("script") == 2
    controls = json.loads(pages[0].split('class="mlw-frames">')[1].split("</script>")[0])
    assert controls[0]["pages"]
    pages[0] = pages[0].replace("<script", "<ours")
    for frames in controls:
        texts = (text for frame in frames["pages"].values() for text in frame)
        pages += ["<".join(frames["pieces"][piece] for piece in text) for text in texts]
    for tag, attributes in tags("".join(pages)):
        assert tag not in ("img", "script")
        assert "onerror" not in attributes
    w.to_svg(tmp_path / "picture.svg")
    picture = ElementTree.parse(tmp_path / "picture.svg").getroot()
    assert (NASTY[0] if target else "k-means") in "".join(picture.itertext())
    assert "var(" not in (tmp_path / "picture.svg").read_text(encoding="utf-8")
    w.close()


def test_no_cell_of_the_csv_is_a_formula(nasty, tmp_path):
    nasty["note"] = ["@SUM(A1)", " =2", "-5", "+cmd|x", "\t=3", "-a", "plain", None] * 10
    nasty.index = pd.Index([f"={n}" for n in range(80)], name="-key")
    mlw.KNNExplorer(nasty, NASTY[3]).to_csv(tmp_path / "out.csv")
    rows = list(csv.reader(io.StringIO((tmp_path / "out.csv").read_text(encoding="utf-8-sig"))))
    assert len(rows) == 81
    for cell in (cell for row in rows for cell in row):
        if cell.lstrip().startswith(tuple("=+-@")):
            float(cell)
    notes = [row[rows[0].index("note")] for row in rows[1:9]]
    assert notes == ["'@SUM(A1)", "' =2", "-5", "'+cmd|x", "'\t'=3", "'-a", "plain", ""]
    np.testing.assert_array_equal([float(row[1]) for row in rows[1:]], nasty[NASTY[0]])


@pytest.mark.parametrize("separator", ",;\t")
def test_no_separator_makes_a_formula(separator):
    texts = ["x;=1+1", "x\t@A1", 'x;"=1', "x; +A1", "x\n=1", "x;;-A1;=2", "x;＝1"]
    text = safe_csv(pd.DataFrame({"n": 1, "a;=b": texts}))
    for row in csv.reader(io.StringIO(text), delimiter=separator):
        assert not any(cell.lstrip(' "').startswith(tuple("=+-@＝")) for cell in row)
    plain = pd.DataFrame({"a": ["a;b", "x=1; y=2", "a-b\tc", "-5"]})
    assert pd.read_csv(io.StringIO(safe_csv(plain))).equals(plain)


@pytest.mark.parametrize("method", ["to_csv", "to_html", "to_svg", "save"])
def test_a_write_that_fails_leaves_the_old_file(method, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path, write = tmp_path / "old", getattr(mlw.explore(model="least_squares"), method)
    path.write_text("yesterday's")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match=r"No space.*old"):
        write(path)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "yesterday's")]


def test_a_write_keeps_links_and_permissions(tmp_path):
    real, link = tmp_path / "real.json", tmp_path / "link.json"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    w = mlw.explore(n_neighbors=3)
    w.save(link)
    assert link.is_symlink() and "n_neighbors" in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o640
    with pytest.raises(FileNotFoundError, match=r"nowhere.tuning\.json"):
        w.save(tmp_path / "nowhere" / "tuning.json")


def test_the_file_that_was_read_is_never_overwritten(tmp_path):
    path = tmp_path / "dating.csv"
    mlw.datasets.dating().to_csv(path, index=False)
    before, w = path.read_bytes(), mlw.explore(path, "liking")
    for write in (w.to_csv, w.to_html, w.to_svg):
        with pytest.raises(ValueError, match="file that was read"):
            write(path)
    assert path.read_bytes() == before


def test_report_fetches_nothing(tmp_path):
    w = mlw.explore()
    w.to_html(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    links = [a[key] for _, a in tags(page) for key in ("src", "href") if key in a]
    assert links
    assert all(link.startswith("data:") for link in links)
    assert f"{100 * w.scores.loc['accuracy', 'cv']:.1f}%" in page
    assert "KNeighborsClassifier" in page


def test_nbconvert_shows_the_explorer_as_last_tuned():
    cells = ["import mlwidgets as mlw\nw = mlw.explore()\nw", "w.set_params(n_neighbors=77);"]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    NotebookClient(notebook, kernel_name="python3", store_widget_state=False).execute()
    saved = notebook.cells[0].outputs[1].data["text/html"]
    w = mlw.explore(n_neighbors=77)
    assert "n_neighbors=77" in saved
    assert f"{100 * w.scores.loc['accuracy', 'cv']:.1f}%" in saved
    assert "n_neighbors" not in str(notebook.cells[0].outputs[0].data)
    latex, files = LatexExporter().from_notebook_node(notebook)
    assert "adjustimage" in latex and any(name.endswith(".png") for name in files["outputs"])
    forms = Config({"NbConvertBase": {"display_data_priority": ["image/png", "text/plain"]}})
    safe, _ = HTMLExporter(forms, sanitize_html=True).from_notebook_node(notebook)
    assert any(tag == "img" and a["src"].startswith("data:image/png") for tag, a in tags(safe))
    page, _ = HTMLExporter().from_notebook_node(notebook)
    assert any(tag == "img" and a["src"].startswith("data:image/svg") for tag, a in tags(page))
