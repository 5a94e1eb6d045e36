import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hippo.hook_shims.common.shell import is_paused_by, plain_words
from hippo.hook_shims.common.shell_files import ShellLine


@pytest.mark.parametrize(
    ("before", "line"),
    [
        ("git push", "git push"),
        ("git push", "git add -A && git commit -m 'x; y' && git push -u origin HEAD 2>&1 | tail -3"),
        ("git push", "cd app; GIT_TRACE=1 /usr/bin/git -C web push>log"),
        ("git push", "out=$(git push) || (sleep 1\ngit \\\n push)"),
        ("git push", "git commit -m \"$(cat <<'EOF'\nsay \"it's (done\nEOF\n)\" && git push"),
        ("git push", "echo $((1<<2))\n2>/dev/null timeout 30 git push"),
        ("git push", f"cat > notes <<-EOF\n{'words ' * 9000}\n\tEOF\ngit push"),
        ("git push", "bash -lc 'cd app && git push'"),
        ("git push <remote>", "git push origin"),
        ("git push --force", "git push origin main --force"),
        ("rm -rf", "sudo rm -fr build"),
        ("sudo rm", "sudo rm x"),
        ("alembic upgrade", "uv run alembic upgrade head"),
        ("./deploy.sh", "bash scripts/deploy.sh live"),
        ("git push", 'out="$(git push)"'),
        ("git push", "bash -euc 'git push'"),
        ("git push", "eval 'git push'"),
        ("git push", "bash -e <<'EOF'\ncd app\ngit push\nEOF"),
        ("git push", "ssh -t box <<EOF\ngit push\nEOF"),
        ("npm install", "npm i left-pad"),
        ("npm i", "npm install"),
        ("git push --force", "git push origin +main"),
        ("git commit --no-verify", "git commit -nm fix"),
        ("rm -rf", "find . -name build -exec rm -Rf {} +"),
        ("docker compose down -v", "docker-compose down --volumes"),
        ("prisma migrate reset", "npx prisma@latest migrate reset"),
        ("make deploy", "make build deploy"),
        ("rails db:drop", "docker exec -it -u root web rails db:drop"),
        ("rails db:drop", "docker compose -f dev.yml run --rm web sh -c 'cd app && bin/rails db:drop'"),
        ("rails db:drop", "kubectl exec web -- rails db:drop"),
        ("rails db:drop", "ssh -p 2222 box 'rails db:drop'"),
    ],
    ids=lambda it: it[:30],
)
def test_a_command_is_seen_through_the_shells_syntax(before, line):
    assert is_paused_by(line, [before]) == [before]
    assert all(word in json.dumps(line) for word in plain_words(before))


@pytest.mark.parametrize(
    ("before", "line"),
    [
        ("git push", "echo 'git push' \"a && git push\" # ; git push"),
        ("git push", "cat <<EOF|wc\ngit push\nEOF"),
        ("git push", "bash log.sh <<EOF\ngit push\nEOF\nssh box tee x <<EOF\ngit push\nEOF"),
        ("git push", 'echo "$(echo "a; git push")"'),
        ("git push", "echo $(date) git push `date` git push"),
        ("git push", "echo $'it\\'s; git push'"),
        ("git push", "sh -c 'echo git push'"),
        ("git push", "steps=(git push)"),
        ("git push", "git stash push; git pushd; git -C push status; git push --help"),
        ("git push --force", "git push --force-with-lease"),
        ("terraform", "command -v terraform; echo x > terraform; which terraform"),
        ("rm -rf", "rm -f x"),
        ("sudo rm", "rm x"),
        ("npm install", "npm info left-pad"),
        ("git push --force", "git push origin main"),
        ("psql", "docker exec psql ls; ssh psql; docker run --name psql alpine"),
        ("terraform", "git checkout -- terraform; npm run lint -- terraform"),
        ("STAGE=live make deploy", "STAGE=test make deploy"),
        ("cd live && make", "cd docs && make"),
    ],
)
def test_words_that_run_no_such_command_do_not_pause(before, line):
    assert is_paused_by(line, [before]) == []


@given(st.lists(st.sampled_from([*"\"'`$()<>&|;#\\\n =", "$(", "<<", "((", "git", "EOF"])).map("".join))
def test_any_line_is_read_to_its_end(line):
    assert is_paused_by(line, ["git push"]) == []


@pytest.mark.parametrize(
    ("line", "read"),
    [
        ("(cd web && cat a.py); cat b.py", ["/shop/web/a.py", "/shop/b.py"]),
        ("git -C web diff a.py; ssh box cat b.py", ["/shop/web/a.py"]),
        ("cd src; (cd one; ls); (cat a.py)", ["/shop/src/a.py"]),
        ("cd src && sh -c 'cd web; cat a.py' && cat b.py", ["/shop/src/web/a.py", "/shop/src/b.py"]),
    ],
)
def test_a_cd_lasts_as_long_as_its_shell(line, read):
    assert ShellLine(line, "/shop").read == read
