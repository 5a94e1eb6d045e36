"""What `hippo learn` says and asks: by hand, after `hippo install`, and once a day by itself."""

import os
import sys
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from hippo.agents import AGENTS
from hippo.cli.output import show
from hippo.cli.studying import StudyRun, only_run, tell
from hippo.core.studies import counted, tally
from hippo.errors import HippoError
from hippo.learning.asking import Headless
from hippo.learning.backlog import Backlog
from hippo.learning.last_run import FIRST_PAUSE_DAYS, today
from hippo.settings import save_setting
from hippo.text import one_line

# Fewer turns seldom show a habit, and most of the request would be what is known already.
ENOUGH_TURNS = 20
NOTES_SHOWN = 10
TRY_AGAIN = "Nothing of that part was stored. `hippo learn` will try it again."


def learn(folder: Path | None, project: str | None, agent: str | None, *, yes: bool, as_json: bool) -> None:
    with only_run() as run:
        backlogs = _read(run, folder, project)
        if backlogs and not _study_if_agreed(run, backlogs, run.reader(agent), yes=yes):
            raise HippoError("Nothing was sent. `--yes` goes ahead without asking.")
    _report(run, as_json)
    if run.failures:
        raise HippoError("\n".join([*run.failures, TRY_AGAIN]))


def print_requests(folder: Path | None, project: str | None, *, as_json: bool) -> None:
    run = StudyRun()
    requests = [
        {"project": backlog.project, "request": request, "tokens": tokens}
        for backlog in _read(run, folder, project)
        for request, tokens in run.requests(backlog)
    ]
    if as_json:
        show({"items": requests, "total": len(requests)}, True, ())
        return
    for request in requests:
        tell(f"--- A request for {request['project']}, of about {request['tokens']:,} tokens ---")
        show(None, False, [str(request["request"])])
    tell("Nothing was sent. A project's later requests would also hold the notes from its earlier ones.")


def offer_first_study() -> None:
    """Hippo is installed by now, so a failure here is only told."""
    try:
        with only_run() as run:
            reader = run.reader()
            backlogs = _read(run, None, None)
            if not (backlogs and _study_if_agreed(run, backlogs, reader, yes=False)):
                run.record.hush()
            _report(run, as_json=False)
            if run.failures:
                tell("\n".join([*run.failures, TRY_AGAIN]))
            if "learn_daily" not in run.settings.model_fields_set:
                _offer_daily(run, reader)
    except HippoError as error:
        tell(f"{error} `hippo learn` studies your past sessions.")


def in_background() -> None:
    """The shim starts this once a day. Unless `learn_daily` is on, nothing is sent."""
    os.nice(10)
    with only_run() as run:
        if run.settings.learn_daily and run.record.daily_on != today():
            try:
                _study_daily(run)
            except HippoError as error:
                run.record.ended(str(error), failed=True)
        if (run.record.failed or not run.settings.learn_daily) and run.record.quiet_until <= today():
            sessions = sum(backlog.sessions.total() for backlog in _worth_a_study(run, AGENTS))
            if sessions:
                run.client.call("POST", "/api/studies/waiting", {"sessions": sessions})
                run.record.hush()


def _study_daily(run: StudyRun) -> None:
    """An agent's transcripts go to another's model only if the user has once agreed to that."""
    reader = run.reader()
    agreed = run.record.agreed | {(agent.name, agent.headless.program) for agent in AGENTS.values()}
    agents = [name for name in AGENTS if run.settings.learn_command or (name, reader.program) in agreed]
    backlogs = _worth_a_study(run, agents)
    if backlogs:
        run.record.daily_on = today()
        run.study(backlogs, reader, run.settings.learn_daily_tokens)


def _worth_a_study(run: StudyRun, agents: Collection[str]) -> list[Backlog]:
    backlogs = run.backlogs(agents=agents, asked=False)
    return [backlog for backlog in backlogs if len(backlog.digests) >= ENOUGH_TURNS]


def _offer_daily(run: StudyRun, reader: Headless) -> None:
    present = [agent for agent in AGENTS.values() if agent.is_present()]
    whose = " and ".join(agent.label for agent in present)
    tell(
        f"Hippo can study new {whose} sessions in the background, at most once a day and within "
        f"{run.settings.learn_daily_tokens:,} tokens. Their digests would go to {reader.model}."
    )
    is_wanted = _agrees("Study daily?")
    save_setting(run.settings, ("learn_daily",), is_wanted)
    if is_wanted:
        run.record.agreed |= {(agent.name, reader.program) for agent in present}


def _read(run: StudyRun, folder: Path | None, project: str | None) -> list[Backlog]:
    tell("Reading transcripts…")
    backlogs = run.backlogs(folder, project)
    if folder and not run.sessions_read:
        raise HippoError(f"{folder} holds no transcripts. To study one project, name it with --project.")
    if run.sessions_left_out:
        tell(f"Left out: {counted(run.sessions_left_out, 'session')} in which Hippo was off or down.")
    if not backlogs:
        tell(f"No session {f'of {project} ' if project else ''}waits to be studied.")
    return backlogs


def _study_if_agreed(run: StudyRun, backlogs: Sequence[Backlog], reader: Headless, *, yes: bool) -> bool:
    tell(f"A digest of these, with each project's notes and instructions, would go to {reader.model}:")
    total = 0
    for backlog in backlogs:
        tokens = sum(tokens for _, tokens in run.requests(backlog))
        total += tokens
        whose = [counted(count, f"{AGENTS[name].label} session") for name, count in backlog.sessions.items()]
        tell(f"  {backlog.project}: {' and '.join(whose)}, about {round(tokens, -2):,} tokens")
    tell(f"That spends about {round(total, -2):,} tokens. `hippo learn --dry-run` shows what is sent.")
    if not (yes or _agrees("Study them now?")):
        return False
    run.record.agreed |= {(agent, reader.program) for backlog in backlogs for agent in backlog.sessions}
    run.record.pause_days = FIRST_PAUSE_DAYS
    run.record.hush()
    run.study(backlogs, reader)
    return True


def _agrees(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _report(run: StudyRun, as_json: bool) -> None:
    studies = list(run.studies.values())
    result = {"studies": studies, "tokens": run.tokens, "dollars": run.dollars, "failures": run.failures}
    if run.tokens or as_json:
        show(result, as_json, [*(line for study in studies for line in _lines_of(study)), run.summary()])


def _lines_of(study: dict[str, Any]) -> Iterator[str]:
    yield f"Study {study['id']}, {study['project']}: {tally(study['counts'])}."
    for change in study["changes"][:NOTES_SHOWN]:
        memory, action = change["memory"], change["action"].replace("_", " ")
        yield f"  [m{memory['id']}] {action}: {one_line(memory['text'], 100)}"
    if study["changes"]:
        yield f"  `hippo open` shows them all, and `hippo learn --undo {study['id']}` takes them back."
