"""One run of `hippo learn`: read the transcripts, put each batch to a model, and store its answer."""

import math
import os
import shutil
import sys
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from hippo.agents import AGENTS, agent_named
from hippo.agents.transcripts import formats, transcript_files
from hippo.cli.import_projects import ProjectFinder
from hippo.cli.output import say
from hippo.client import Client
from hippo.core.studies import counted, tally
from hippo.errors import HippoError, InvalidError
from hippo.files import locked, private_folder
from hippo.hook_shims.common.listings import instruction_files
from hippo.learning.answer import UnusableAnswerError, findings_in, read_answer
from hippo.learning.asking import Headless, users_own
from hippo.learning.backlog import Backlog, backlogs_of
from hippo.learning.digest import Digest
from hippo.learning.last_run import RunRecord
from hippo.learning.places import Places
from hippo.learning.request import Background, batches_of, request_for, tokens_for
from hippo.settings import load_settings
from hippo.settings_file import find_home
from hippo.store.projects import Project
from hippo.store.studies import PurgeMark
from hippo.transcripts import Session, ran_with_hippo_off
from hippo.transfer.files import File
from hippo.transfer.formats.read_transcripts import sessions_in


def tell(text: str) -> None:
    """Progress and questions go to stderr, which leaves stdout to the result."""
    with redirect_stdout(sys.stderr):
        say(text)


@contextmanager
def only_run() -> Iterator["StudyRun"]:
    """One at a time on a machine. Its record is saved however the block ends."""
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(find_home() / "learn.lock", wait=False))
        except BlockingIOError:
            raise HippoError("A study is running already. Try again when it has ended.") from None
        run = StudyRun()
        stack.callback(run.record.save, run.settings.home)
        yield run


class StudyRun:
    def __init__(self) -> None:
        self.settings = load_settings()
        self.client = Client(self.settings)
        self.record = RunRecord.load(self.settings.home)
        self.sessions_read = 0
        self.sessions_left_out = 0
        self.studies: dict[str, dict[str, Any]] = {}
        """By project."""
        self.failures: list[str] = []
        self.tokens = 0
        self.dollars: float | None = None

    def reader(self, agent: str | None = None) -> Headless:
        """The one that was named, else `learn_command`, else the first agent that is installed."""
        if self.settings.learn_command and not agent:
            return users_own(self.settings.learn_command)
        candidates = [agent_named(agent)] if agent else AGENTS.values()
        readers = [candidate.headless for candidate in candidates]
        for reader in readers:
            if shutil.which(reader.program):
                return reader
        names = " or ".join(f"`{reader.program}`" for reader in readers)
        raise HippoError(f"A study needs {names} on the PATH, or the setting learn_command.")

    def backlogs(
        self,
        folder: Path | None = None,
        project: str | None = None,
        agents: Collection[str] = AGENTS,
        *,
        asked: bool = True,
    ) -> list[Backlog]:
        """What an undone study read is studied again only when the user has `asked`."""
        progress = self.client.get("/api/studies/progress", undone_too=not asked)
        marks = [PurgeMark(**mark) for mark in progress["withheld"]]
        known = [Project(**fields) for fields in self.client.get("/api/projects")["items"]]
        places = Places(known, ProjectFinder(self.client).of_folder)
        backlogs = backlogs_of(self._sessions(folder), agents, places, set(progress["turns"]), marks)
        if not project:
            return backlogs
        endings = [f"/{project.lower()}"]
        if os.path.isdir(project):
            endings.append(f"/{places.of_folder(os.path.abspath(project), '').project.lower()}")
        return [backlog for backlog in backlogs if f"/{backlog.project.lower()}".endswith(tuple(endings))]

    def requests(self, backlog: Backlog) -> Iterator[tuple[str, int]]:
        """Each with its estimate of tokens, and as it would be if no batch before it taught anything."""
        background = self._background(backlog)
        for batch in batches_of(backlog.digests):
            request = request_for(batch, background)
            yield request, tokens_for(request, len(batch))

    def study(self, backlogs: Sequence[Backlog], reader: Headless, cap: float = math.inf) -> None:
        """One project's bad answer does not keep the others waiting. Any other failure would recur."""
        self.record.ended("It was cut short.", failed=True)  # Only a kill leaves this standing.
        self.record.save(self.settings.home)
        for backlog in backlogs:
            try:
                self._study(backlog, reader, cap)
            except UnusableAnswerError as error:
                self.failures.append(str(error))
            except (HippoError, KeyboardInterrupt) as error:
                self.failures.append(str(error) or "Stopped.")
                break
        self.record.ended(" ".join(self.failures) or self.summary(), failed=bool(self.failures))

    def summary(self) -> str:
        counts = sum((Counter(study["counts"]) for study in self.studies.values()), Counter[str]())
        sessions = counted(sum(study["sessions"] for study in self.studies.values()), "session")
        price = "" if self.dollars is None else f", or ${self.dollars:.2f} at list prices"
        return f"Studied {sessions}: {tally(counts)}. It took about {self.tokens:,} tokens{price}."

    def _study(self, backlog: Backlog, reader: Headless, cap: float) -> None:
        batches = batches_of(backlog.digests)
        for number, whole in enumerate(batches, start=1):
            background = self._background(backlog)
            batch = _affordable(whole, background, cap - self.tokens)
            if batch:
                tell(f"{backlog.project}: reading part {number} of {len(batches)}. That may take minutes…")
                self._study_batch(backlog, batch, background, reader)
            if len(batch) < len(whole):
                return

    def _study_batch(
        self, backlog: Backlog, batch: Sequence[Digest], background: Background, reader: Headless
    ) -> None:
        request = request_for(batch, background)
        reply = reader.ask(request, private_folder(self.settings.home / "study"), self.settings.learn_seconds)
        tokens = reply.tokens or tokens_for(request + reply.text, 0)
        self.tokens += tokens
        if reply.dollars is not None:
            self.dollars = (self.dollars or 0) + reply.dollars
        findings = findings_in(read_answer(reply.text), batch, background, backlog.steps)
        earlier = self.studies.get(backlog.project, {}).get("id")
        findings.update(project=backlog.project, study=earlier, tokens=tokens, dollars=reply.dollars)
        self.studies[backlog.project] = self.client.call("POST", "/api/studies", findings)

    def _background(self, backlog: Backlog) -> Background:
        knowledge = self.client.get("/api/studies/knowledge", project=backlog.project)
        roots = [root for root, _ in backlog.roots.most_common() if os.path.isdir(root)]
        names = instruction_files(roots[0]) if roots else []
        instructions = {name: Path(roots[0], name).read_text("utf-8-sig", "replace") for name in names}
        return Background(**knowledge, instructions=instructions)

    def _sessions(self, folder: Path | None) -> Iterator[Session]:
        known = formats()
        for file in transcript_files(folder):
            try:
                for session in sessions_in(File(file.name, file, "utf-8-sig"), known):
                    if session.turns and session.folder:
                        session.hippo_was_off |= ran_with_hippo_off(session, self.settings.home)
                        self.sessions_read += 1
                        self.sessions_left_out += session.hippo_was_off
                        yield session
            except (OSError, InvalidError) as error:
                tell(f"{file}: {error}")


def _affordable(batch: Sequence[Digest], background: Background, tokens: float) -> Sequence[Digest]:
    """As many of its first turns as these tokens pay for."""
    while batch and tokens_for(request_for(batch, background), len(batch)) > tokens:
        batch = batch[: len(batch) * 4 // 5]
    return batch
