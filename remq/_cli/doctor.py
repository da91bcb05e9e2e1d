"""`remq doctor`."""

import textwrap
from dataclasses import asdict
from typing import Annotated

import typer

from remq._cli.options import AsJson, Config, DataDir, Url
from remq._cli.output import count, say, say_json


def doctor(
    timeout: Annotated[
        float, typer.Option(min=1, max=3_600, metavar="SECONDS", help="For all the checks.")
    ] = 30,
    as_json: AsJson = False,
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Check every part, and say how to mend it. Changes nothing."""
    from remq._doctor.examine import examine

    findings = examine(config, data_dir, url, timeout)
    faults = sum(finding.status == "fault" for finding in findings.values())
    if as_json:
        checks = [{"name": name, **asdict(finding)} for name, finding in findings.items()]
        say_json({"ok": not faults, "checks": checks})
    else:
        width = max(9, *map(len, findings))
        for name, finding in findings.items():
            status = "FAULT" if finding.status == "fault" else finding.status
            say(f"{status:<8} {name:<{width}} {finding.detail}")
            if finding.remedy:
                say(textwrap.indent(finding.remedy, " " * (width + 10)))
        say(f"\n{count(faults, 'fault') if faults else 'No faults'} found.")
    raise typer.Exit(1 if faults else 0)
