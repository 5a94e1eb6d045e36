import pytest

from tests.rig.checkouts import Machine, repository


@pytest.fixture
def laptop(hippo, tmp_path):
    return Machine(hippo, tmp_path / "laptop")


@pytest.fixture
def shop(tmp_path):
    files = {"src/cart.py": "def total(): ...\n", "scripts/release.sh": "#!/bin/sh\nmake dist\nupload dist\n"}
    return repository(tmp_path / "work/shop", files)
