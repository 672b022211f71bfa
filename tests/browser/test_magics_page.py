"""The magics and the launcher in JupyterLab."""

from playwright.sync_api import expect

from mlwidgets import datasets
from mlwidgets.views.toolkit.inputs import MOST_UPLOAD_BYTES

START = "%load_ext mlwidgets\nfrom mlwidgets import datasets\nflowers = datasets.iris()"


def upload(lab, output, name, content):
    file = {"name": name, "mimeType": "text/csv", "buffer": content}
    output.get_by_label("Upload a file").set_input_files(file)
    lab.settle()


def press_open(lab, output):
    output.get_by_role("button", name="Open", exact=True).click()
    lab.settle()


def test_the_launcher_opens_an_explorer_and_its_line_opens_the_same(lab):
    lab.run(f"{START}\nimport polars as pl\nsales = pl.from_pandas(datasets.houses())")
    output = lab.run("%mlw")
    line = output.locator(".mlw-recall code")
    expect(line).to_have_text("%mlw sales --target price --model ridge --out w")
    output.get_by_label("Table", exact=True).select_option(label="flowers")
    lab.settle()
    output.get_by_label("Model", exact=True).select_option(label="Decision tree")
    output.get_by_label("Keep as").fill("tree")
    press_open(lab, output)
    expect(output.locator(".mlw-header .mlw-title option:checked")).to_have_text("Decision tree")
    expect(line).to_have_text("%mlw flowers --target species --model tree --out tree")
    lab.exec("first = tree")
    lab.run(line.inner_text())
    assert lab.eval("tree is not first and tree.scores.equals(first.scores)")


def test_a_misread_upload_is_mended_and_its_words_and_dates_are_probed(lab):
    lab.run(START)
    output = lab.run("%mlw")
    rows = (
        f"2024-03-{n % 28 + 1:02d};{n % 7 + 1},{n + 100};no{n} was {word};{n % 2 < 1}"
        for n, word in enumerate(["fine", "torn"] * 60)
    )
    upload(lab, output, "t.csv", "\n".join(["day;size;remark;label", *rows]).encode())
    expect(output.get_by_role("alert")).to_contain_text("decimal mark")
    output.get_by_label("Decimal mark").select_option(label="comma")
    lab.settle()
    expect(output.locator(".mlw-recall code")).to_contain_text('read_table("t.csv", decimal=",")')
    output.get_by_label("Model", exact=True).select_option(label="Logistic regression")
    press_open(lab, output)
    for label, text in ("Probe remark", "all torn"), ("Probe day, typed", "2024-03-09"):
        output.get_by_label(label, exact=True).fill(text)
        output.get_by_label(label, exact=True).press("Enter")
        lab.settle()
        expect(output.get_by_label(label, exact=True)).to_have_value(text)
    expect(output.locator(".mlw-verdict")).to_contain_text("False")


def test_uploads_under_the_limit_arrive(lab):
    lab.run(START)
    output = lab.run("%mlw")
    upload(lab, output, "huge.csv", b"1" * (MOST_UPLOAD_BYTES + 1))
    expect(output.get_by_role("alert")).to_contain_text("the limit for an upload is 25 MB")
    row = b"0." + b"1234567" * 6 + b",left\n"
    rows = 8_000_000 // len(row)  # In one message, Jupyter would refuse it.
    upload(lab, output, "full.csv", b"x,side\n" + row * rows)
    expect(output.locator(".mlw-choices")).to_contain_text(f"{rows:,} rows")
    upload(lab, output, "my wine.csv", datasets.wine().to_csv(index=False).encode())
    press_open(lab, output)
    expect(output.locator(".mlw-header .mlw-title")).to_contain_text("→ cultivar")
    assert 'pd.read_csv("my wine.csv"' in lab.eval("w.to_code()").replace("(\n    ", "(")


def test_code_lands_in_a_new_cell_and_a_rerun_frees_the_widget(lab):
    lab.run(START)
    output = lab.run("%mlw flowers --target species --out w n_neighbors=9")
    lab.settle()
    lab.exec("old = w")
    lab.page.evaluate("jupyterapp.commands.execute('notebook:run-cell').then(() => {})")
    lab.settle()
    assert lab.eval("old._screen is None and w._screen is not None")
    expect(output.locator(".mlw-frame")).to_have_count(1)

    lab.run("%mlw_code w")
    lab.settle()
    cells = lab.page.evaluate(
        "[...jupyterapp.shell.currentWidget.model.cells].map((cell) => cell.sharedModel.source)"
    )
    assert cells[-2] == "%mlw_code w"
    assert "data = flowers" in cells[-1] and "n_neighbors=9" in cells[-1]
    lab.run(cells[-1])
    assert lab.eval("test_score == w.scores.test.accuracy")


def test_closing_the_launched_explorer_leaves_a_notebook_that_reloads(lab):
    lab.run(START)
    output = lab.run("%mlw")
    press_open(lab, output)
    lab.exec("w.close()")
    lab.reload()
    expect(output.locator(".mlw-frame")).to_have_count(0)
    press_open(lab, output)
    expect(output.locator(".mlw-title option:checked")).to_have_text("k-nearest neighbours")
