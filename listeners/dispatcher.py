"""Answers questions put to Memno."""

import re
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from pydantic import BaseModel, Field

from hippo import frame, limits
from hippo.core.note_lines import note_line
from hippo.core.validity import objection
from hippo.loop import Mind, Prompt, Proposal, Stop, Thought, Utterance, listener
from hippo.phrases.occasions import spellings_of
from hippo.phrases.questions import Question, asked_in
from hippo.phrases.stretches import Stretch, stretch_in
from hippo.recall import Match
from hippo.store.records import EVERYWHERE, Entry, Memory, Scope, Todo
from hippo.text import one_line, shorten, storable

ENTRY_CHARACTERS = 1200
# Deep enough that asking again brings the next few.
SEARCH_DEPTH = 30
SHORTEST_LINE = 110
MOST_DAYS = 732
# For a line's mark, date and label.
TRIMMINGS = 80

_OWNER = re.compile(r"\b(?:my|our) (\w+)['’]s (\w+)")


class Options(BaseModel):
    max_memories: int = Field(default=5, ge=1, le=SEARCH_DEPTH)
    timeline_characters: int = Field(default=3400, ge=200, le=limits.CONTEXT_CHARACTERS)


@dataclass(frozen=True, slots=True)
class Happening:
    at: datetime
    record: Memory | Todo
    label: str = ""


@listener(Prompt, Stop, settings=Options)
async def dispatcher(event: Utterance, mind: Mind) -> AsyncIterator[Thought]:
    """Answer "Hey Memno, what do we know about X?" and "what did we do last week?"."""
    questions = await mind.parse(asked_in, event.text)
    for question in questions:
        room = mind.settings(Options).timeline_characters // len(questions)
        for proposal in await _answers(question, room, event, mind):
            yield proposal


async def _answers(question: Question, room: int, event: Utterance, mind: Mind) -> list[Proposal]:
    if question.mark:
        return [await _reading_on(question.mark, room, event, mind)]
    if question.is_about_the_rules:
        return [await _rules(room, event, mind)]
    stretch = stretch_in(question.words, event.at.date())
    if stretch:
        found = await _happenings(stretch, event.at, mind)
        if found:
            return [_timeline(stretch, found, room, event)]
        if not stretch.name:
            about = f" about “{storable(stretch.subject)}”" if stretch.subject else ""
            return [_plainly(f"nothing stored{about} for {stretch}", str(stretch))]
    return await _on_a_subject(replace(question, subject=storable(question.subject)), stretch, mind)


async def _rules(room: int, event: Utterance, mind: Mind) -> Proposal:
    """Those in force come first. The rest say until when or where they hold."""
    rules = (await mind.store.memories.rules(mind.scope, limits.PAGE_ITEMS)).items
    rules = [rule for rule in rules if rule.for_session in (None, event.session_id)]
    if not rules:
        return _plainly("no rules for this project", "the rules")
    rules.sort(key=lambda rule: (objection(rule, event.place) is not None, not rule.is_users))
    told = rules[: max(room // (SHORTEST_LINE + TRIMMINGS), 1)]
    size = room // len(told) - TRIMMINGS
    lines = [note_line(rule, event.place, event.at.tzinfo, one_line(rule.text, size)) for rule in told]
    if len(told) < len(rules):
        lines.append(f"There are {len(rules) - len(told)} more. The page, `hippo open`, lists them all.")
    return _in_full("the rules", lines, told)


async def _reading_on(mark: int, room: int, event: Utterance, mind: Mind) -> Proposal:
    """That memory whole and, if it is part of a past session, as much of the rest as fits."""
    turns = await mind.store.past.session_of(mark, mind.scope)
    if not turns:
        marked = await mind.store.memories.get_many([mark])
        turns = [memory for memory in marked if memory.live and mind.scope.sees(memory.project)]
    if not turns:
        return _plainly(f"no memory m{mark} in this project", f"m{mark}")
    size = room - TRIMMINGS
    lines = [note_line(turn, event.place, event.at.tzinfo, shorten(turn.text, size)) for turn in turns]
    first = next((place for place, turn in enumerate(turns) if turn.id == mark), 0)
    last = first + 1
    while last < len(turns) and sum(map(len, lines[first : last + 1])) <= room:
        last += 1
    while first and sum(map(len, lines[first - 1 : last])) <= room:
        first -= 1
    shown = lines[first:last]
    if first:
        shown.append(f"That session began at m{turns[0].id}.")
    if last < len(turns):
        shown.append(f"There is more. Ask Memno to read on from m{turns[last].id}.")
    return _in_full(f"m{mark}", shown, turns[first:last])


async def _on_a_subject(question: Question, stretch: Stretch | None, mind: Mind) -> list[Proposal]:
    subject, most = one_line(question.subject, 80), mind.settings(Options).max_memories
    reason = f"asked about {subject}"
    if question.is_about_the_user:
        known, most = await _about_the_user(reason, mind), 3 * most
    else:
        entries = await mind.store.entries.called(question.subject, mind.scope)
        known = [_of_entry(entry, reason) for entry in entries]
        matches = await _search(question.subject, mind.scope, mind)
        if stretch and stretch.name.isalpha():
            matches = [hit for hit in matches if stretch.name in hit.passage.lower() and not hit.memory.days]
        matches = [match for match in matches if all(match.key != answer.key for answer in known)]
        known += [Proposal.of(match, reason=f"{reason}: {match.reason}", asked=True) for match in matches]
    if not known and stretch:
        return [_plainly(f"nothing stored for {stretch} about “{subject}”", subject)]
    if not known:
        hint = "" if question.is_about_the_user else await _elsewhere(question.subject, mind)
        return [_plainly(f"nothing stored about “{subject}”{hint}", subject)]
    answers = [answer for answer in known if not mind.has_said(answer.key)][:most]
    best = known[0]
    if mind.has_said(best.key):
        mark = f", as m{best.memory.id}" if best.memory else ""
        again = f"Said earlier in this session{mark}: {best.text}"
        answers.append(Proposal(best.key, again, reason, best.score, asked=True, once=False))
    return answers


async def _search(subject: str, scope: Scope, mind: Mind) -> list[Match]:
    matches = await mind.recall.search(replace(mind.cue(subject), scope=scope), SEARCH_DEPTH, entries=True)
    # The same words stored twice are one answer.
    matches = list({match.passage.casefold(): match for match in reversed(matches)}.values())
    # The cat's name is no answer to "my dog's name".
    for owner, thing in _OWNER.findall(subject.lower()):
        matches = [hit for hit in matches if owner in hit.passage.lower() or thing not in hit.passage.lower()]
    return sorted(matches, key=lambda match: -match.score)


async def _elsewhere(subject: str, mind: Mind) -> str:
    """Another project's words stay there. Only that it knows something is told."""
    if mind.scope.everywhere:
        return ""
    records: list[Entry | Memory] = [*await mind.store.entries.called(subject, EVERYWHERE)]
    records += [match.memory for match in await _search(subject, EVERYWHERE, mind)]
    others = (record.project for record in records if not mind.scope.sees(record.project))
    project = next((other for other in others if not mind.core.projects.is_off(other)), None)
    return f" here, but another project knows something: {project}" if project else ""


async def _about_the_user(reason: str, mind: Mind) -> list[Proposal]:
    entries = list(await mind.store.entries.called("me", mind.scope))
    entries += await mind.store.entries.called("the user", mind.scope)
    entries += await mind.store.entries.all(Scope(None), only_pinned=True)
    notes = list((await mind.store.memories.rules(mind.scope, 8)).items)
    notes += await mind.store.memories.notes(Scope(None), 100)
    own = await mind.store.memories.notes(mind.scope, 500)
    notes += [note for note in own if re.match(r"(?i)(?:i|my|(?:the )?user)\b", note.text)]
    known = [_of_entry(entry, reason) for entry in entries]
    for note in notes:
        if not note.quiet:
            known.append(Proposal(note.key, shorten(note.text, 300), reason, memory=note, asked=True))
    return list({proposal.key: proposal for proposal in known}.values())


async def _happenings(stretch: Stretch, now: datetime, mind: Mind) -> list[Happening]:
    """In order."""
    memories, most = mind.store.memories, limits.PAGE_ITEMS
    length = min((stretch.last - stretch.first).days + 1, MOST_DAYS)
    days = [stretch.first + timedelta(days=step) for step in range(length)]
    start, end = _start_of(stretch.first, now), _start_of(stretch.last + timedelta(days=1), now)
    found: dict[str, Happening] = {}
    for memory in [] if stretch.is_coming else await memories.made_between(mind.scope, start, end, most):
        found[memory.key] = Happening(memory.created_at, memory)
    day_of = {spelling: day for day in reversed(days) for spelling in spellings_of(day)}
    for memory in await memories.speaking_of(mind.scope, list(day_of), most):
        day, spelling = min((day_of[spoken], spoken) for spoken in memory.days if spoken in day_of)
        label = f"({'its anniversary is' if spelling[0] == '-' else 'on'} {day:%a %d %b %Y}) "
        found.setdefault(memory.key, Happening(_start_of(day, now), memory, label))
    done = False if stretch.is_coming else None
    todos = await mind.store.todos.page(mind.scope, done, limit=most, offset=0)
    for todo in todos.items:
        due = todo.next_due(start) if stretch.first > now.date() else todo.as_of(now).due
        is_waiting = stretch.is_coming and stretch.first == now.date() and due and due < start
        if (due and start <= due < end) or is_waiting or stretch.has_all_todos:
            found[todo.key] = Happening(due or end, todo, _state_of(todo, due, now))
    in_order = sorted(found.values(), key=lambda happening: (happening.at, happening.record.id))
    if not stretch.subject:
        return [happening for happening in in_order if not getattr(happening.record, "quiet", False)]
    keys = {match.key for match in await mind.recall.search(mind.cue(stretch.subject), 200)}
    stems = [re.compile(rf"(?i)\b{re.escape(word[:5])}") for word in stretch.subject.split()]

    def is_about_it(record: Memory | Todo) -> bool:
        return record.key in keys or all(stem.search(record.text) for stem in stems)

    return [happening for happening in in_order if is_about_it(happening.record)]


def _timeline(stretch: Stretch, found: list[Happening], room: int, event: Utterance) -> Proposal:
    """With too many, the nearest to today are told."""
    count = max(room // (SHORTEST_LINE + TRIMMINGS), 1)
    told = found[:count] if stretch.is_coming else found[-count:]
    lines = [f"{stretch}, in order:"]
    size = max(room // len(told) - TRIMMINGS, SHORTEST_LINE)
    for happening in told:
        record = happening.record
        text = happening.label + one_line(record.text, size)
        if isinstance(record, Memory):
            lines.append(note_line(record, event.place, event.at.tzinfo, text))
        else:
            lines.append(frame.line(text))
    if len(told) < len(found):
        lines.append(f"There are {len(found) - len(told)} more. Ask about fewer days, or name a subject.")
    return _in_full(str(stretch), lines, [item.record for item in told if isinstance(item.record, Memory)])


def _in_full(subject: str, lines: list[str], told: list[Memory]) -> Proposal:
    text, covers = frame.recollections(lines), tuple(memory.key for memory in told)
    reason = f"asked about {subject}"
    return Proposal(f"asked:{subject}", text, reason, covers=covers, form="verbatim", asked=True, once=False)


def _state_of(todo: Todo, due: datetime | None, now: datetime) -> str:
    parts = [f"Todo {todo.id}"]
    if due:
        parts.append(f"due {due.astimezone(now.tzinfo):%a %d %b %Y %H:%M}")
    if todo.repeat:
        parts.append(todo.repeat)
    if todo.done:
        parts.append("done")
    elif due and due <= now:
        parts.append("overdue")
    return f"{', '.join(parts)}: "


def _start_of(day: date, now: datetime) -> datetime:
    return datetime.combine(day, time(), now.tzinfo)


def _of_entry(entry: Entry, reason: str) -> Proposal:
    text = f"{entry.name}: {shorten(entry.body, ENTRY_CHARACTERS)}"
    return Proposal(entry.key, text, reason, 2, asked=True)


def _plainly(answer: str, subject: str) -> Proposal:
    key, reason = f"asked:{subject.casefold()}", f"asked about {subject}"
    return Proposal(key, f"Memno has {answer}.", reason, asked=True, once=False, form="directive")
