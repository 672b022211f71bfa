"""What an explorer writes: a script, a program, a query, a workbook, a report or a file."""

from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from IPython.display import HTML

from mlwidgets.analysis.export.folder import write_export
from mlwidgets.analysis.export.script import script
from mlwidgets.analysis.export.source import Source
from mlwidgets.analysis.formula.writing import query, workbook
from mlwidgets.core.splitting.second_table import SecondTable
from mlwidgets.data.files.formats import is_plain_text
from mlwidgets.data.partitioned import as_partitioned
from mlwidgets.runtime.atomic import write_atomically
from mlwidgets.views.backends.downloads import DOWNLOADS, table_csv
from mlwidgets.views.toolkit.html import tag
from mlwidgets.widgets.explorers.results import Results
from mlwidgets.widgets.notebook.variables import variable_holding, variable_of


class Exports(Results):
    """They hold scikit-learn's own figures for all the rows, never a preview's or a frame's."""

    _table_origin: Callable[[], Source]

    def to_code(self, data: str | None = None) -> str:
        """Return a scikit-learn script that leaves ``model``, ``X`` and any ``test_score``.

        It starts from the file that the explorer read, from the expression ``data``, or from the
        table as you wrote it. It defines ``predict(rows)``, which cleans and predicts raw rows.
        """
        source = self._origin()
        return script(self._fit, source if data is None else source.of(data))

    def export(self, folder: str | PathLike[str]) -> None:
        """Write ``predict.py``, the fitted model, ``requirements.txt`` and a ``README.md``.

        ``python predict.py new.csv out.csv``, or its ``predict(rows)``, gives the columns of
        `to_frame` with no mlwidgets, for a file of any size.
        """
        write_export(self._fit, Path(folder).expanduser())

    def to_sql(self, table: str, dialect: str = "duckdb") -> str:
        """Return a query that adds ``predicted``, and ``probability`` for classes, to a table.

        It serves linear, logistic, Poisson and additive models, a tree and k-means. For another
        model, or a column that a query cannot read, the error names the nearest model that can.

        Parameters
        ----------
        table : str
            Its name in the database, such as ``"sales.orders"``. Its columns are named and
            written as in the explorer's own table.
        dialect : str
            One of sqlglot's, such as ``"sqlite"``, ``"postgres"``, ``"bigquery"`` or
            ``"snowflake"``.
        """
        return query(self._by_row("to_sql"), table, dialect)

    def to_excel(self, path: str | PathLike[str]) -> None:
        """Write a workbook whose formulas predict the rows that are typed or pasted into it.

        It serves the models of `to_sql`, except a tree, and holds no row of the table.
        """
        if (file := self._destination(path)).suffix.lower() != ".xlsx":
            raise ValueError(
                f"to_excel writes a workbook, so end the name in .xlsx; got {file.name}."
            )
        write_atomically(file, workbook(self._by_row("to_excel")))

    def to_html(self, path: str | PathLike[str], *, show_best: bool = True) -> None:
        """Write a report in one file, whose sliders work with no Python.

        They are those of ``controls``, or else the curve's parameter and the threshold.
        ``show_best=False`` leaves the best value for the reader to find.
        """
        self._write("html", path, best=show_best)

    def _display_(self) -> HTML:
        """Return the report, whose sliders need no widgets."""
        style = "width:100%;height:780px;border:0"
        frame = tag("iframe", srcdoc=self._written("html"), title="Model report", style=style)
        return HTML(tag("div", frame))

    def to_svg(self, path: str | PathLike[str]) -> None:
        """Write the main picture."""
        self._write("svg", path)

    def to_csv(self, path: str | PathLike[str], rows: Any = None, *, reasons: bool = False) -> None:
        """Write `to_frame`, with an apostrophe before any text that a spreadsheet would run."""
        file = self._destination(path, rows)
        if as_partitioned(rows) is not None:
            raise TypeError(
                "to_csv writes one file from memory. For a Dask DataFrame or a folder, call "
                "to_frame(rows).to_parquet(folder)."
            )
        if not is_plain_text(file.name):
            raise ValueError(
                f"to_csv writes plain text, which {file.name} does not suggest. End the name in "
                ".csv, or save to_frame() with pandas."
            )
        write_atomically(file, table_csv(self.to_frame(rows, reasons=reasons)))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model choice, settings, edits, pins and cluster names as JSON. No table."""
        self._write("json", path)

    def _origin(self) -> Source:
        source, options = self._table_origin(), self._state.fit.study.options
        if name := variable_holding(options.sample_weight):
            source = replace(source, weights=name)
        test = options.test
        name = variable_of(test.given) if isinstance(test, SecondTable) else None
        if not name:
            return source
        return replace(source, test=name, placeholders=source.placeholders - {name})

    def _write(self, kind: str, path: str | PathLike[str], **look: Any) -> None:
        write_atomically(self._destination(path), self._written(kind, **look))

    def _written(self, kind: str, **look: Any) -> Any:
        return DOWNLOADS[kind][1](replace(self._state.looking(**look), source=self._origin()))

    def _destination(self, path: str | PathLike[str], rows: Any = None) -> Path:
        file = Path(path).expanduser()
        paths = (Path(p) for p in (*self._fit.study.paths, rows) if isinstance(p, str | PathLike))
        for read in paths:
            if file.resolve() == read.expanduser().resolve():
                raise ValueError(f"{read.name} is the file that was read. Choose another name.")
        return file
