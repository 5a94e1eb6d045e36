"""A rule gets the user's words as its quote only if it says what they said."""

import pytest

from hippo.core.users_words import instructions_in, quote_for


@pytest.mark.parametrize(
    ("said", "rule"),
    [
        ("no force pushes, ever", "Never force push."),
        ("kubectl delete is off limits", "Never run `kubectl delete`."),
        ("you're not allowed to edit package-lock.json", "Never edit package-lock.json."),
        ("under no circumstances push to main", "Never push to main."),
        ("can you please not run prettier on these files", "Do not run prettier."),
        ("keep commit messages short", "Keep commit messages short."),
        ("check with me before deploying", "Ask the user before deploying."),
        ("always lint before you push", "Always lint."),
        ("quit using moment", "Don't use moment."),
        ("leave src/legacy alone", "Never edit `src/legacy`."),
        ("don't touch src/legacy", "Leave src/legacy alone."),
        ("stay out of vendor/", "Do not edit files in vendor/."),
        ("no emojis in commit messages", "Do not use emojis in commit messages."),
        ("I'd rather you didn't run git stash", "Do not run `git stash`."),
        ("only push when the tests pass", "Never push unless the tests pass."),
    ],
)
def test_a_wish_is_heard_however_it_is_put(said, rule):
    assert quote_for(rule, instructions_in(said)) == said


@pytest.mark.parametrize(
    ("said", "rule"),
    [
        ("always ask before deleting files", "Never ask before deleting files."),
        ("don't ask before running tests", "Ask the user before running tests."),
        ("never auto-approve terraform", "Always auto-approve terraform."),
        ("ask me before you deploy", "Deploy without asking the user."),
        ("ask me before you deploy", "Always deploy."),
        ("only push when tests pass", "Always push."),
        ("leave src/legacy alone", "Always edit src/legacy."),
        ("quit using moment", "Use moment."),
        ("no tests ran", "Never run the tests."),
        ("no errors in the logs", "Never log errors."),
        ("kubectl delete is off limits", "Always run `kubectl delete`."),
        ("why did you never run the linter", "Never run the linter."),
        ("it never builds on windows", "Never build on Windows."),
    ],
)
def test_the_reverse_of_a_wish_half_of_one_or_a_complaint_is_no_order(said, rule):
    assert quote_for(rule, instructions_in(said)) is None
