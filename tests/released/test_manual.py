"""The examples in the manual's pages on the API, imports and the Pi run as they are written."""

import json
import re
import ssl
import subprocess
import sys
from pathlib import Path

import pytest

from hippo.settings import load_settings
from tests.rig.programs import need
from tests.transfer.rig import exported, records_in

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


def run(script, hippo, folder):
    command = ["bash", "-ec", f'hippo() {{ "{sys.executable}" -P -m hippo "$@"; }}\n{script}']
    done = subprocess.run(
        command, env=hippo.env | {"no_proxy": "*"}, cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_apis_example_stores_a_note(hippo, tmp_path):
    [script] = blocks("api.md", "sh")
    script = script.replace("~/.local/share/hippo", '"$HIPPO_HOME"').replace("4477", str(hippo.port))
    assert json.loads(run(script, hippo, tmp_path))["text"] == "Staging listens on port 5433"


def test_the_import_example_previews_imports_undoes_and_exports(hippo, tmp_path):
    (tmp_path / "notes.csv").write_text(blocks("import-export.md", "csv")[0])
    printed = run(blocks("import-export.md", "sh")[0], hippo, tmp_path)
    assert re.findall(r"\d+ (?:added|removed)", printed) == ["2 added", "2 added", "2 removed"]
    assert records_in((tmp_path / "backup.jsonl").read_bytes()) == records_in(exported(hippo))


def test_the_pis_certificate_and_settings_can_be_served(hippo, tmp_path):
    need("openssl")
    as_its_user = blocks("pi.md", "sh")[0].split("\n\n")[1]
    run(as_its_user.replace("sudo -u hippo ", "").replace("/var/lib/hippo", str(tmp_path)), hippo, tmp_path)
    settings = load_settings(tmp_path)
    ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(settings.tls_certificate, settings.tls_key)
    assert settings.local_url.startswith("https://127.0.0.1")


@pytest.mark.parametrize("page", ["api.md", "import-export.md"])
def test_each_route_that_a_page_names_is_served(hippo, page):
    served = {
        re.sub(r"{.*?}", "{}", path).removeprefix("/api") for path in hippo.get("/openapi.json")["paths"]
    }
    named = re.findall(r"`(?:GET|POST|PUT|PATCH|DELETE) (?:/api)?(/[\w/{}-]+)[`?]", (DOCS / page).read_text())
    assert named and {re.sub(r"{.*?}", "{}", path) for path in named} <= served
