import pytest
from hypothesis import given
from hypothesis import strategies as st

from hippo.phrases.prohibitions import forbidden_commands


@pytest.mark.parametrize(
    ("words", "stated", "forbidden"),
    [
        ("dont ever run terraform apply without asking me first", [], ["terraform apply"]),
        ("Never push to main. That ships to customers.", ["git push", "git commit"], ["git push"]),
        ("**Never** run `make nuke`", [], ["make nuke"]),
        ("do not run rm -rf or git clean", [], ["rm -rf", "git clean"]),
        ("you must not run ./deploy.sh", [], ["./deploy.sh"]),
        ("I don’t want you to run `prisma migrate reset`", [], ["prisma migrate reset"]),
        ("NO force pushes", ["git push"], ["git push --force"]),
        ("never use `git push` with --force", [], ["git push --force"]),
        ("if the tests fail, don't push", [], ["git push"]),
        ("don't commit unless I ask", [], ["git commit"]),
        ("only push when I say so", [], ["git push"]),
        ("Always check with me before pushing or merging", [], ["git push", "git merge"]),
        ("Before running `alembic upgrade`, ask me.", [], ["alembic upgrade"]),
        ("you're not allowed to run make deploy", [], ["make deploy"]),
        ("if you need to run terraform apply, ask me first", [], ["terraform apply"]),
        ("check with me if you want to run `helm upgrade`", [], ["helm upgrade"]),
        ("let me know before you run npm publish", [], ["npm publish"]),
        ("stay away from git rebase", [], ["git rebase"]),
        ("quit using npm", [], ["npm"]),
        ("I'd rather you didn't run git stash", [], ["git stash"]),
        ("do NOT under any circumstances run terraform destroy", [], ["terraform destroy"]),
        ("run terraform apply only after I approve", [], ["terraform apply"]),
        ("never use git add .", [], ["git add ."]),
        (
            "never run git gc, git clean -fd, or git checkout -- .",
            [],
            ["git gc", "git clean -fd", "git checkout -- ."],
        ),
        ("never skip hooks with --no-verify", [], ["git commit --no-verify"]),
        ("don't open PRs without asking", [], ["gh pr create"]),
        ("terraform apply is never to be run without me", [], ["terraform apply"]),
        ("terraform apply: ask me first", [], ["terraform apply"]),
        ("kubectl delete needs my approval", [], ["kubectl delete"]),
        ("`terraform destroy` is off limits", [], ["terraform destroy"]),
        ("Use pnpm, not npm", ["pnpm install", "npm install"], ["npm"]),
        ("never run docker compose down -v thats my data", [], ["docker compose down -v"]),
        ("never run terraform apply, terraform plan is fine", ["terraform plan"], ["terraform apply"]),
        ("ask me before you deploy", ["fly deploy", "fly status"], ["fly deploy"]),
        ("never merge PRs yourself", ["gh pr merge"], ["gh pr merge"]),
        ("never deploy without running `make test`", ["make test", "./ship"], ["./ship"]),
        ("from now on never run anything against the production database", ["psql prod"], ["psql prod"]),
    ],
)
def test_a_command_that_is_forbidden_or_needs_asking_is_found(words, stated, forbidden):
    assert forbidden_commands(words, {"commands": stated}) == forbidden


@pytest.mark.parametrize(
    "words",
    [
        "Always run the tests before `git push`.",
        "don't forget to run `make test`",
        "never skip `make test`",
        "never commit secrets",
        "Never commit in a broken state.",
        "never mention Claude in commit messages",
        "you don't need to ask before pushing",
        "don't ask me before committing",
        "Before pushing, confirm the tests pass",
        "No, run make test first",
        "why don't you run make test?",
        "I never use `git stash`",
        "The tests don't use docker",
        "don't make assumptions",
        "never use tabs",
        "don't use `test` as a prefix",
        "never use `console.log`",
        'never use "simply" in the docs',
        "`src/legacy` is off limits",
        "don't make commits with vague messages",
        "if you need to run make test, go ahead",
        "no need to let me know before you push",
    ],
)
def test_a_command_that_is_only_spoken_of_is_not_forbidden(words):
    assert forbidden_commands(words, {"commands": ["make test", "git push", "git commit"]}) == []


@given(st.lists(st.sampled_from(["never", "run", "`", "or", ",", "push", "the", "-f", "/", "ask", "\n", ""])))
def test_any_words_can_be_read(words):
    assert all(isinstance(it, str) for it in forbidden_commands(" ".join(words), {"commands": ["a b"]}))
