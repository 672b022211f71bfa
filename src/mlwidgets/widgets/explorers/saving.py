"""An explorer as files."""

from os import PathLike
from pathlib import Path

from mlwidgets.analysis.export.predictions import result_frame
from mlwidgets.analysis.export.script import script
from mlwidgets.analysis.export.spreadsheet import safe_csv
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.scores import score_table
from mlwidgets.views.backends import static
from mlwidgets.views.backends.static import Page
from mlwidgets.views.header import header, title
from mlwidgets.views.rail import rail
from mlwidgets.widgets.session import Session
from mlwidgets.widgets.stage import Stage


def full_page(session: Session, stage: Stage) -> Page:
    """The page for the current settings, on all rows. It waits for whatever is not yet computed."""
    fit, name = session.fit, stage.swept
    picture = stage.draw(fit)
    curve = None if name is None else stage.draw_curve(fit, name, fit.curve(name=name))
    controls = rail(fit, fit.values)
    return Page(
        title(fit), session.call(), header(fit), controls, picture.plot, curve, picture.side
    )


def report(session: Session, stage: Stage) -> str:
    fit = session.fit
    code = script(fit, session.source)
    return static.report(full_page(session, stage), score_table(fit), session.notes(fit), code)


def predictions(fit: Fit) -> str:
    """The CSV, with the mark that tells a spreadsheet that it is UTF-8."""
    return "\ufeff" + safe_csv(result_frame(fit))


def write(fit: Fit, path: str | PathLike[str], text: str) -> None:
    file, source = Path(path).expanduser(), fit.study.table.path
    if source is not None and file.resolve() == source.resolve():
        raise ValueError(f"{source.name} is the file that was read. Choose another name.")
    file.write_text(text, encoding="utf-8", newline="")
