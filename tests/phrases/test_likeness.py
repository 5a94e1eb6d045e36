import pytest

from hippo.core.likeness import adds_nothing
from hippo.phrases.reversals import reverses


@pytest.mark.parametrize(
    ("new", "old"),
    [
        *(
            (said, "Use pnpm, not npm")
            for said in (
                "use pnpm not npm",
                "Always use `pnpm` instead of `npm`.",
                "Don't use npm here, use pnpm",
                "Never use npm; use pnpm.",
                "Use pnpm. Never npm.",
                "The user prefers pnpm over npm.",
                "This project uses pnpm (not npm)",
                "Use pnpm rather than npm for installing packages",
                "use pnpm",
                "do not use npm",
            )
        ),
        ("Always run the tests before you commit", "run tests before committing"),
        ("Do not push to main.", "never push to main"),
        ("Staging is on 5433.", "Staging is on 5433. Production is on 5432."),
    ],
)
def test_a_repeat_or_a_paraphrase_adds_nothing(new, old):
    assert adds_nothing(new, old)
    assert not reverses(new, old)


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ("use npm for installs, not pnpm", "use pnpm for installs, not npm"),
        ("never push", "never push to main"),
        ("never deploy", "On Fridays, never deploy"),
        ("never use npm", "In the frontend use pnpm, not npm"),
        ("use tabs", "Use tabs. Only in Makefiles."),
        ("Use pnpm, not npm, because of the lockfile", "Use pnpm, not npm"),
        ("Use pnpm for installs and pin versions", "Use pnpm, not npm"),
        ("use Redis for sessions", "use Redis, not Memcached"),
        ("use https", "use http"),
        ("never touch production", "never touch products"),
        ("run `git branch -D`", "run `git branch -d`"),
        ("migrate before deploying", "migrate after deploying"),
        ("copy staging to prod", "copy prod to staging"),
        ("Staging is not public", "Staging is not slow. Prod is not public."),
        ("use yarn or bun, not npm", "never use npm, yarn or bun"),
        ("don't always rebase", "don't rebase"),
        ("Run seed. Run migrate.", "Run migrate. Run seed."),
        ("the limit is > 5", "the limit is < 5"),
        ("Dana was my manager", "Dana is my manager"),
        ("!!!", "???"),
    ],
)
def test_a_word_a_negation_or_an_order_that_differs_is_something(new, old):
    assert not adds_nothing(new, old)


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ("use uv, not pip", "use pip not uv in this repo"),
        ("use npm for installs, not pnpm", "Use pnpm for installs instead of npm."),
        ("indent with spaces, not tabs", "indent with tabs rather than spaces"),
        ("lint with ruff instead of flake8", "always lint with flake8"),
        ("stop using pip", "use pip, not uv"),
        ("never squash commits, because we bisect", "Always squash commits."),
        ("you can push to main now", "never push to main"),
        ("you can run `make wipe` without asking", "never run `make wipe`"),
        ("don't add docstrings any more", "add docstrings"),
        ("keep lines under 100 chars", "keep lines under 88 chars"),
        ("Limit lines to 120 characters.", "Limit lines to 80 characters."),
        ("Stop using npm, we've moved to pnpm.", "Use npm for package management."),
        ("We switched from Jest to Vitest.", "Write tests with Jest."),
        ("Switch from Jest to Vitest for unit tests", "Use Jest for unit tests"),
        ("Don't squash commits anymore, keep the full history.", "Always squash commits."),
        ("No more semicolons.", "Always use semicolons."),
        ("Change of plan: no longer use Black. Ruff does it.", "Format the code with Black."),
        ("Committing directly to main is fine now.", "Never commit directly to main."),
        ("Use 4 spaces for indentation instead of tabs.", "Use tabs for indentation."),
        ("Use spaces for indentation", "Use tabs for indentation, not spaces"),
        ("Use double quotes in JavaScript.", "Use single quotes in JavaScript."),
        ("Indent with two spaces", "Indent with tabs"),
        ("Write comments in American English.", "Write comments in British English."),
        ("We've switched to date-fns, stop using Moment.js", "Use Moment.js for dates"),
        ("use pnpm", "use yarn"),
        ("use pnpm", "use npm"),
        ("ditch requests, use httpx", "use requests for API calls"),
        ("quit using moment", "use moment for dates"),
        ("format with biome, not prettier", "use prettier for formatting"),
        ("log timeouts, don't retry", "retry on timeouts"),
        ("no more type comments", "always add type comments"),
        ("just push, no need to ask", "ask before pushing"),
        ("stop touching the version file", "update the version file on each merge"),
        ("weekend releases are fine now", "no releases on weekends"),
        ("alerts go to PagerDuty instead", "send alerts to Slack"),
        ("we've switched to Valkey for all queues", "use RabbitMQ for queues"),
        ("files can be up to 500 lines now", "keep files under 300 lines"),
    ],
)
def test_a_rule_that_says_the_opposite_reverses(new, old):
    assert reverses(new, old)


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ("keep commit subjects under 60 chars", "keep lines under 88 chars"),
        ("use uv, not pip", "use pip, not uv, in the Dockerfile"),
        ("use spaces, not tabs, in Python", "use tabs, not spaces, in Go"),
        ("use uv in CI instead of pip", "use pip"),
        ("views must not use models", "models must not use views"),
        ("in prod, never use fixtures", "in fixtures, never use prod"),
        ("never push to main", "push to your own branch"),
        ("never run lint", "run lint; never skip the tests"),
        ("Integration tests use real services, not mocks", "use mocks"),
        ("support Python 3.12", "support Python 3.11"),
        ("never use port 443", "never use port 80"),
        ("Use uv, not pip. Only in CI.", "use pip, not uv"),
        ("Never rebase. Only on shared branches.", "always rebase"),
        ("use uv, not pip", "Use pip, not uv. Pin every version."),
        ("Use tabs instead of spaces", "Use spaces for alignment"),
        ("Never use mocks", "Use mocks for the payment API"),
        ("Stop using eval", "Be careful with eval"),
        ("Stop using npm, use pnpm for the docs site", "Use npm for installs"),
        ("Stop using npm in CI", "Use npm"),
        ("In CI, stop using npm", "Use npm"),
        ("Makefiles: stop using spaces", "Use spaces for indentation"),
        ("Makefiles are strict. Stop using spaces there.", "Use spaces"),
        ("Stop using tabs, spaces and commas as separators", "Use tabs"),
        ("Stop squashing commits, except fixups", "Always squash commits"),
        ("Stop using npm", "Use npm for installs and pin versions"),
        ("We switched from Jest to Vitest in the web app", "Use Jest"),
        ("Use double quotes in HTML", "Use single quotes in Python"),
        ("Escape double quotes", "Escape single quotes"),
        ("The YAML files are different. No more tabs.", "Use tabs"),
        ("Should we switch from Jest to Vitest?", "Use Jest"),
        ("Support yarn", "Support npm"),
        ("Use a cache for yarn", "Use a cache for npm"),
        ("Write docs with yarn examples", "Write docs with npm examples"),
        ("Use 4 spaces", "Use spaces"),
        ("Use four spaces", "Use 4 spaces"),
        ("Never use yarn", "Never use npm"),
        ("Deploy at 5", "Deploy at 9"),
        ("create files, no need to ask", "ask before deleting files"),
        ("we've moved to Gerrit for review", "ask for review"),
        ("wait for tests instead", "use pytest for tests"),
        ("use pnpm instead", "use tabs"),
        ("use tabs in Go instead", "use tabs in Makefiles"),
        ("use ruff for formatting instead", "use ruff for linting"),
        ("deploy docs to prod with rsync, not scp", "deploy to prod with scp"),
        ("merge release branches, don't squash", "squash commits on feature branches"),
        ("for payments, fail the request, don't retry", "retry failed requests"),
        ("don't commit", "commit the lockfile"),
        ("keep functions under 5 parameters", "keep functions under 50 lines"),
        ("max line length is 88", "keep lines under 88 chars"),
        ("stop touching the changelog", "read the changelog first"),
        ("use yarn for Go", "use npm"),
    ],
)
def test_rules_that_can_both_hold_do_not_reverse(new, old):
    assert not reverses(new, old)
