import json
import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.rig import Daemon, payload
from hippo.host.home import shim_command
from hippo.host.service import daemon_environment, launch_agent, user_unit
from tests.rig.programs import lacking, need
from tests.rig.waiting import eventually

ENVIRONMENT = {"HIPPO_HOME": '/home/a "b"/100%'}


def test_systemd_accepts_both_units(tmp_path):
    if not shutil.which("systemd-analyze"):
        lacking("systemd-analyze")
    system = Path("deploy/hippo.service").read_text().replace("/opt/hippo/bin/hippo", sys.executable)
    for name, unit in (("system.service", system), ("user.service", user_unit(ENVIRONMENT))):
        (tmp_path / name).write_text(unit)
        done = subprocess.run(["systemd-analyze", "verify", tmp_path / name], capture_output=True, text=True)
        assert (done.returncode, name in done.stderr) == (0, False), done.stderr


def test_the_launch_agent_restarts_only_after_a_crash():
    agent = plistlib.loads(launch_agent(ENVIRONMENT).encode())
    assert (agent["KeepAlive"], agent["EnvironmentVariables"]) == ({"SuccessfulExit": False}, ENVIRONMENT)


def test_both_services_find_a_postgres_on_the_shells_path_and_launchd_does_not_throttle(
    monkeypatch, tmp_path
):
    monkeypatch.setenv("PATH", "/opt/my postgres/bin:.:/usr/bin")
    agent = plistlib.loads(launch_agent(daemon_environment(tmp_path)).encode())
    assert agent["EnvironmentVariables"]["PATH"] == "/opt/my postgres/bin:/usr/bin"
    assert agent["ProcessType"] == "Interactive"
    assert '"PATH=/opt/my postgres/bin:/usr/bin"' in user_unit(daemon_environment(tmp_path))


@pytest.fixture
def two_hosts():
    """Two network namespaces of our own, joined by a cable. Gives the prefix that runs a command in each."""
    names = pi, laptop = [f"hippo-{host}-{os.getpid()}" for host in ("pi", "laptop")]
    if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", pi], capture_output=True).returncode:
        pytest.skip("needs iproute2 and the right to make network namespaces")
    try:
        commands = [f"netns add {laptop}", f"-n {pi} link add cable type veth peer cable netns {laptop}"]
        for number, name in enumerate(names, start=1):
            commands += [f"-n {name} addr add 192.0.2.{number}/24 dev cable", f"-n {name} link set cable up"]
            commands += [f"-n {name} link set lo up"]
        for command in commands:
            subprocess.run(["ip", *command.split()], check=True)
        yield [[shutil.which("ip"), "netns", "exec", name] for name in names]
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name])


def test_a_laptop_on_another_network_namespace_uses_the_daemon_over_tls(two_hosts, new_daemon, tmp_path):
    on_pi, on_laptop = two_hosts
    need("openssl")
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=pi"
    names = ["-addext", "subjectAltName=IP:192.0.2.1,IP:127.0.0.1"]
    subprocess.run(
        [*request.split(), *names, "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    pi = new_daemon(f"host = '0.0.0.0'\ntls_certificate = '{certificate}'\ntls_key = '{key}'")
    laptop = Daemon(tmp_path / "laptop", toml="deadline = 20")
    pi.program[:0], laptop.program[:0] = on_pi, on_laptop
    pi.process = subprocess.Popen([*pi.program, "serve", "--quiet"], env=pi.env)
    eventually(lambda: pi.cli("status").returncode == 0, seconds=120)

    join = [
        "install",
        "--url",
        f"https://192.0.2.1:{pi.port}",
        "--token",
        pi.cli("device", "add", "x").stdout.strip(),
    ]
    assert "certificate" in laptop.cli(*join).stderr
    assert laptop.cli(*join, "--ca-certificate", str(certificate)).returncode == 0
    note = payload("UserPromptSubmit", prompt="Note to self (everywhere): from the laptop")
    answer = subprocess.run([*on_laptop, *shim_command(laptop.home)], input=note, capture_output=True, env={})
    assert "Noted" in json.loads(answer.stdout)["systemMessage"]
    assert "from the laptop" in pi.cli("recall").stdout
