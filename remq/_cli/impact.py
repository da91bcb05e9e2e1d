"""The command that says whether memory helps."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from remq._cli.client import connect
from remq._cli.options import AsJson, Config, DataDir, Url, WorkspaceName
from remq._cli.output import say, say_json

if TYPE_CHECKING:
    from memory_ops.models.outcomes import Experiment, Impact

_VERDICTS = {
    "helps": "runs go better with memory.",
    "hurts": "runs go worse with memory.",
    "undecided": "the runs so far don't show whether memory helps.",
}
_UNEVEN = "one arm reports less often than the other. Send a score for every run, even a crash."


def impact(
    workspace: WorkspaceName = "default",
    holdout: Annotated[
        float | None,
        typer.Option(help="First start an experiment that holds out this share; 0 ends it."),
    ] = None,
    experiment: Annotated[
        int | None, typer.Option(help="Show the one with this number. [default: the latest]")
    ] = None,
    as_json: AsJson = False,
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Compare the runs that got memory with those that were held out."""
    with connect(config, data_dir, url) as client:
        if holdout is not None:
            client.edit_workspace(workspace, holdout=holdout)
        found = client.get_impact(workspace, experiment=experiment)
    if as_json:
        say_json(found)
    elif found.experiment:
        _say_impact(found, found.experiment)
    else:
        say(f"The workspace {workspace} has had no experiment. Start one with --holdout 0.1")


def _say_impact(found: "Impact", experiment: "Experiment") -> None:
    period = f"from {experiment.started_at.astimezone():%Y-%m-%d %H:%M}"
    if experiment.ended_at:
        period += f" to {experiment.ended_at.astimezone():%Y-%m-%d %H:%M}"
    kinds = " or ".join(experiment.holdout_kinds)
    say(f"Experiment {experiment.number}, {period}")
    say(f"{100 * experiment.holdout:g}% of runs get no {kinds} memory.\n")
    say(f"{'':8}{'scored runs':>13}{'mean score':>12}{'unreported':>12}")
    for name, arm in (("served", found.served), ("withheld", found.withheld)):
        mean = "-" if arm.mean is None else f"{arm.mean:.3f}"
        say(f"{name:8}{arm.runs:>13,}{mean:>12}{arm.unreported:>12,}")
    say()
    if found.lift is not None:
        low, high = found.interval
        say(f"Lift {found.lift:+.3f} (95% interval {low:+.3f} to {high:+.3f})")
    meaning = _UNEVEN if found.uneven_reporting else _VERDICTS[found.verdict]
    say(f"{found.verdict.capitalize()}: {meaning}")
    if (outlook := found.outlook) and outlook.more_runs:
        say(f"A lift of {outlook.lift:.2f} would show in {outlook.more_runs:,} more scored runs.")


COMMANDS: list[Callable[..., None]] = [impact]
