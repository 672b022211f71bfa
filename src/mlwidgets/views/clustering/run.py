"""The panel of step mode: its buttons, what has just happened, and the falling inertia."""

import numpy as np

from mlwidgets.analysis.clustering.run import Run
from mlwidgets.data.naming import counted, listed
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.inputs import button, segmented
from mlwidgets.views.toolkit.text import number, percent

STARTS = (("k-means++", "k-means++"), ("random", "random rows"))


def run_panel(run: Run, playing: bool, model_inertia: float | None) -> Html:
    """Draw the panel. ``model_inertia`` is None while the model is being fitted."""
    step, unstarted = run.step, run.position == 0
    starts = segmented("Start from", "step_start", STARTS, run.how)
    again = button("another", "step_again", kind="link", title="Draw other starting centres")
    following = "Update" if step.phase == "assign" else "Assign"
    buttons = (
        button("Reset", "step", "reset", disabled=unstarted),
        button("Back", "step", "back", disabled=unstarted),
        button(following, "step", "forward", "button.onward", disabled=bool(step.stop)),
        button("Pause", "step", "pause") if playing else button("Play", "step", "play"),
    )
    return tag(
        "section.walk",
        tag("div.starts", tag("span.hint", "Start"), starts, again),
        tag("div.transport", buttons),
        tag("p.story", _story(run), aria_live="polite"),
        _descent(run, model_inertia),
        _outcome(run, model_inertia),
    )


def _story(run: Run) -> Html:
    step, values = run.step, run.fit.values
    if step.phase == "start":
        return join(tag("b", "Start. "), "Drag the centres anywhere, then assign the rows.")
    if step.stop:
        why = {
            "no row moved": "no row moved to another cluster.",
            "centres within tol": f"the centres moved less than tol ({values['tol']:g}).",
            "max_iter": f"it reached max_iter ({values['max_iter']}) before it settled.",
        }
        return join(tag("b", f"Stopped in round {step.iteration}: "), why[step.stop])
    emptied = f"{'Clusters' if len(step.emptied) > 1 else 'Cluster'} {listed(step.emptied, 4)}"
    if step.phase == "update":
        words = "Each centre moved to the mean of its rows."
        remark = f" {emptied}, being empty, took a far row."
    elif run.position == 1:
        words, remark = "Each row joined its nearest centre.", f" {emptied} got no rows."
    else:
        words, remark = f"{counted(step.moved, 'row')} changed cluster.", f" {emptied} has no rows."
    heading = tag("b", f"Round {step.iteration}, {step.phase}. ")
    return join(heading, words, bool(step.emptied) and tag("span.warned", remark))


def _descent(run: Run, target: float | None) -> Html:
    """Draw the inertia after each half-step, over a dashed line at the model's."""
    values = np.array([step.inertia for step in run.taken[1:]])
    known = [*values, *([] if target is None else [target])] or [0]
    low, span = min(known), np.ptp(known) or np.inf
    xs = 2 + 96 * np.arange(len(values)) / max(len(values) - 1, 9)

    def depth(value: float) -> str:
        return f"{92 - 84 * (value - low) / span:.1f}"

    spots = [f"{x:.1f},{depth(value)}" for x, value in zip(xs, values, strict=True)]
    dots = spots if len(spots) <= 40 else spots[-1:]
    drawing = tag(
        "svg.descent",
        target is not None and tag("path.target", d=f"M0,{depth(target)}H100"),
        tag("polyline", points=" ".join(spots)),
        tag("path.dots", d="".join(f"M{spot}h0" for spot in dots)),
        viewBox="0 0 100 100",
        preserveAspectRatio="none",
        role="img",
        aria_label="Inertia after each half-step",
    )
    now = tag("span.label", "Inertia ", tag("span.inertia", number(run.step.inertia, 4)))
    model = target is not None and tag("span.hint", f"dashed: model, {number(target, 4)}")
    return join(tag("div.descent-head", now, model), drawing)


def _outcome(run: Run, target: float | None) -> Html:
    if run.is_adopted:
        return tag("p.outcome.hint", "The scores above are this run's, at its end.")
    values = run.fit.values
    several = isinstance(values["init"], str) and values["n_init"] > 1
    model = f"the model's best of {values['n_init']} starts" if several else "the model"
    verdict = tag("p.hint", "The scores above are the model's, not this run's.")
    if run.step.stop and target is not None:
        excess = run.excess(target)
        gap = f"{percent(abs(excess))} " if np.isfinite(excess) else ""
        if excess == 0:
            words, kind = f"As good as {model}.", "hint"
        elif excess < 0:
            words, kind = f"Better: inertia is {gap}below {model}.", "hint"
        else:
            ending = "Cut short" if run.step.stop == "max_iter" else "A worse local optimum"
            words, kind = f"{ending}: inertia is {gap}above {model}.", "warned"
        verdict = join(tag(f"p.outcome.{kind}", words), verdict)
    adopt = button("Fit the model from this start", "step", "adopt", "link", title="Sets init")
    return join(verdict, adopt)
