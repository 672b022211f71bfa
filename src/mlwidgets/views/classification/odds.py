"""A linear classifier's coefficients and odds ratios, as a table."""

import numpy as np
import pandas as pd

from mlwidgets.analysis.classification.odds import LinearScores
from mlwidgets.analysis.regression.coefficients import coefficients, odds_ratios
from mlwidgets.core.fit import Fit
from mlwidgets.views.classification.classes import Key
from mlwidgets.views.drawers import table
from mlwidgets.views.regression.coefficients import TABLE_TERMS, references
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.text import cell


def odds_table(fit: Fit, scores: LinearScores) -> Html:
    """Draw the coefficients and odds ratios, the largest effects first."""
    key = Key.of(fit.study, by_label=False)
    first, *others = key.sides if len(key.names) == 2 else (key.names[i] for i in key.order)
    models = list(scores.by_class.values())
    parts = [coefficients(fit), *([odds_ratios(fit)] if scores.log_odds else [])]
    frame = pd.concat(parts, axis=1).rename_axis("term")
    sizes = np.abs([model.standardised for model in models]).max(axis=0)
    if len(others) == 1:
        frame.columns = ["coefficient", "odds ratio"][: len(parts)]
        frame["standardised"] = models[0].standardised.to_numpy()
        sought, remarks = others[0], [f"A positive coefficient favours {others[0]}."]
    else:
        odds = [f"odds ratio, {name}" for name in others] * scores.log_odds
        frame.columns = [*map(cell, parts[0].columns), *odds]
        sought, remarks = "a class", ["Each class has a score, and the highest wins."]
    if scores.log_odds:
        remarks.append(f"One unit multiplies the odds of {sought} against {first} by its ratio.")
    remarks.append(references(models[0]))
    if len(frame) > TABLE_TERMS:
        remarks.append(f"The {TABLE_TERMS} largest effects of {len(frame):,} are shown.")
    shown = frame.iloc[np.argsort(-sizes, kind="stable")[:TABLE_TERMS]]
    rounded = shown.map(lambda value: float(f"{value:.4g}"))
    return join(tag("div.bar", tag("span.hint", " ".join(filter(None, remarks)))), table(rounded))
