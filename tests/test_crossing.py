"""Random sessions over several projects and machines. Each text has a word of its own, to be traced by."""

import random
import re

import pytest

from tests.rig.checkouts import Machine, git, put, repository

STEPS = 40
TREES = [
    start + end
    for start in ("ash", "elm", "oak", "fir", "yew")
    for end in ("wood", "root", "bud", "pod", "nut", "twig", "seed", "log")
]
NAMES = ("shop", "blog", "wiki")
WORD = re.compile(r"(shop|blog|wiki)-[a-z]+s\b")


class World:
    def __init__(self, hippo, folder, seed):
        self.hippo, self.random = hippo, random.Random(seed)
        self.machines = [Machine(hippo, folder / name) for name in ("laptop", "desktop")]
        self.remotes = {"shop": "example.com/team/shop", "blog": "example.com/team/blog", "wiki": None}
        for machine in self.machines:
            for name, remote in self.remotes.items():
                if remote or machine is self.machines[0]:
                    repository(machine.folder / name, remote=remote and f"https://{remote}")
        self.words, self.typed, self.purged = [], set(), set()
        self.files = {name: {} for name in NAMES}
        self.session = None
        self.start()

    def folders(self, machine):
        return [machine.folder / name for name in NAMES if (machine.folder / name).exists()]

    def new_word(self, name):
        self.words.append(f"{name}-{TREES[len(self.words)]}s")
        return self.words[-1]

    def check_said(self, text):
        for word in WORD.finditer(text):
            assert word[1] == self.session.cwd.name and word[0] not in self.purged
        for line in text.splitlines():
            if "the user's rule" in line:
                assert WORD.search(line)[0] in self.typed

    def start(self):
        if self.session:
            self.session.end()
        machine = self.random.choice(self.machines)
        self.session = machine.session(self.random.choice(self.folders(machine)))
        self.check_said(self.session.briefing)

    def cd(self):
        self.session.cwd = self.random.choice(self.folders(self.session.machine))

    def rename(self):
        name = self.session.cwd.name
        verb = "set-url" if git(self.session.cwd, "remote") else "add"
        git(
            self.session.cwd,
            "remote",
            verb,
            "origin",
            f"https://example.com/t{self.random.randrange(3)}/{name}",
        )

    def type_rule(self):
        self.typed.add(word := self.new_word(self.session.cwd.name))
        self.check_said(self.session.prompt(f"From now on, never run `make {word}`."))

    def note(self):
        word = self.new_word(self.session.cwd.name)
        self.check_said(self.session.prompt("carry on"))
        self.session.reply(f"Note to self (rule): Never run `make {word}`.\nWhen: running `make {word}`")

    def write_file(self):
        word = self.new_word(name := self.session.launched_in.name)
        text = f"---\ntype: feedback\n---\nNever run `make {word}` here.\nBefore: `make {word}`\n"
        self.files[name][word] = text
        self.session.write_memory(f"{word}.md", text)

    def copy_files(self):
        """As from another machine or a backup, under new names."""
        files = self.files[self.session.launched_in.name]
        put(self.session.memory, {f"copy-{self.random.random()}.md": text for text in files.values()})
        self.session.write_memory("MEMORY.md", "")

    def purge(self):
        notes = [it for it in self.stored() if it["source"] != "session"]
        if notes:
            word = WORD.search(self.random.choice(notes)["text"])[0]
            for note in (it for it in notes if WORD.search(it["text"])[0] == word):
                self.hippo.call("DELETE", f"/api/memories/{note['id']}", purge=True)
            self.purged.add(word)

    def act(self):
        for word in self.random.sample(self.words, min(len(self.words), 3)):
            if self.session.is_paused(f"make {word}"):
                assert word in self.typed and word not in self.purged and self.session.cwd.name in word
            self.check_said(self.session.run(f"make {word}"))

    def stored(self):
        return self.hippo.get("/api/memories", limit=500)["items"]


@pytest.mark.parametrize("seed", [1])
def test_no_text_crosses_no_purge_is_undone_and_every_order_is_the_users(hippo, tmp_path, seed):
    world = World(hippo, tmp_path, seed)
    moves = ("start", "cd", "rename", "type_rule", "note", "write_file", "copy_files", "purge", "act")
    for move in world.random.choices(moves, weights=(4, 2, 2, 2, 1, 3, 2, 2, 3), k=STEPS):
        getattr(world, move)()
    for machine in world.machines:
        for folder in world.folders(machine):
            world.session = machine.session(folder)
            world.check_said(world.session.briefing)
    notes = [it for it in world.stored() if it["source"] != "session"]
    words = [WORD.search(note["text"]) for note in notes]
    assert sorted(word[0] for word in words) == sorted(set(world.words) - world.purged)
    for note, word in zip(notes, words, strict=True):
        assert note["project"].endswith(f"/{word[1]}")
        assert (note["speaker"] == "user" or bool(note["quote"])) == (word[0] in world.typed)
