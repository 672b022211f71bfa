from playwright.sync_api import expect

OPEN = """
import mlwidgets as mlw
from sklearn.linear_model import LogisticRegression
table = mlw.datasets.breast_cancer().iloc[:, [0, 1, 4, -1]]
w = mlw.explore(table, "diagnosis", model=LogisticRegression())
w
"""


def test_the_drawers_show_what_python_returns(lab):
    output = lab.run(OPEN)
    output.get_by_role("button", name="Importance").click()
    lab.settle()
    expect(output.locator(".mlw-importance th")).to_have_text(lab.eval("[*w.importance().index]"))
    output.get_by_role("button", name="Learning curve").click()
    lab.settle()
    expect(output.locator(".mlw-learning svg.mlw-drawing")).to_be_visible()
    last = lab.eval("w.learning_curve()['cv'].iloc[-1]")
    expect(output.locator(".mlw-reading")).to_contain_text(f"{last:.1%} on rows held back")


def test_the_threshold_is_dragged_typed_and_reset(lab):
    output = lab.run(OPEN)
    main = output.locator(".mlw-main")
    main.get_by_role("button", name="ROC", exact=True).click()
    lab.settle()
    expect(main).to_contain_text("ROC AUC 0.9")
    flagged = "(w.predict(table) == 'malignant').sum()"
    before = lab.eval(flagged)

    lab.drag(main.locator(".mlw-pad"), (0.1, 0.2), (0.4, 0.04))
    lab.settle()
    assert lab.eval("w.threshold") < 0.2
    assert lab.eval(flagged) > before
    field = main.get_by_role("textbox", name="Threshold")
    assert float(field.input_value()) == lab.eval("w.threshold")

    main.get_by_role("button", name="PR", exact=True).click()
    lab.settle()
    expect(main).to_contain_text("Average precision")
    field.fill("0.9")
    field.press("Enter")
    lab.until("w.threshold == 0.9")
    assert lab.eval(flagged) < before
    assert "threshold=0.9" in lab.eval("w.to_code()")

    main.get_by_role("button", name="Reset").click()
    lab.until("w.threshold is None")
    expect(field).to_have_value("0.5")
    main.get_by_role("button", name="Regions").click()
    expect(output).to_contain_text("Why benign?")
