"""Notes on pairs that were given as ``interactions`` and are not crossed."""

from collections.abc import Iterator

from mlwidgets.core.fit import Fit
from mlwidgets.data.naming import listed
from mlwidgets.data.notes import Fix, Note
from mlwidgets.models.interactions import crossed_names


def interaction_notes(fit: Fit) -> Iterator[Note]:
    study = fit.study
    if not (pairs := study.options.interactions) or not study.task.supervised:
        return
    own_columns = fit.algorithm.encoding(study.problem, fit.fixed).raw
    if "interactions" not in fit.algorithm.options or own_columns:
        text = f"{fit.algorithm.title} has no terms to cross, so interactions has no effect on it."
        yield Note("interactions", text)
    elif absent := [name for name in crossed_names(pairs) if name not in study.features]:
        text = f"An interaction is left out, because the features lack {listed(absent)}."
        fix = Fix("Use it", {"features": [*study.features, *absent]})
        yield Note("interactions", text, absent[0], fix, warning=True)
