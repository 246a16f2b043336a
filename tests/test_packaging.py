import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib import metadata
from itertools import chain
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from helpers import ROOT

WHEEL_PREFIXES = {
    "engine": "",
    "app": "",
    **{name: f"reviewsift/_bundled/{name}/" for name in ("assets", "data_samples", ".streamlit")},
}
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
needs_make = pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    directory = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", directory], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(directory.glob("*.whl"))) as archive:
        yield archive


def test_wheel_contains_code_and_assets(wheel):
    expected = {
        prefix + path.relative_to(ROOT / directory).as_posix()
        for directory, prefix in WHEEL_PREFIXES.items()
        for path in (ROOT / directory).rglob("*")
        if path.is_file() and path.suffix != ".pyc" and path.name != "secrets.toml"
    }
    assert "reviewsift/_bundled/assets/models/fast/weights.safetensors" in expected
    assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


@pytest.mark.slow
def test_wheel_runs_outside_checkout(wheel, kettle_file, tmp_path):
    wheel.extractall(tmp_path / "site")
    script = "import sys, reviewsift as r; print(r.__file__, r.analyze(sys.argv[1]).pros_cons()['topic'][0])"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    output = subprocess.check_output(
        [sys.executable, "-c", script, kettle_file], cwd=tmp_path, env=environment, text=True
    )
    assert output.strip() == f"{tmp_path / 'site/reviewsift/__init__.py'} Price and value"


def test_requirements_pin_every_declared_dependency():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = dict(line.split(" ;")[0].split("==") for line in lines if not line.startswith("#"))
    extras = [extra for name, extra in PROJECT["optional-dependencies"].items() if name not in ("use", "benchmarks")]
    for requirement in map(Requirement, chain(PROJECT["dependencies"], *extras)):
        assert canonicalize_name(requirement.name) in pins, "run `make pin`"
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier, "run `make pin`"
    assert not any("://" in line for line in lines)


def test_default_install_has_no_training_or_development_packages():
    installed, pending = set(), [*map(Requirement, PROJECT["dependencies"])]
    while pending:
        requirement = pending.pop()
        if requirement.name not in installed and (not requirement.marker or requirement.marker.evaluate()):
            installed.add(requirement.name)
            pending += map(Requirement, metadata.requires(requirement.name) or [])
    assert "pandas" in installed  # only an indirect dependency
    assert not installed & {"torch", "transformers", "peft", "onnx", "spacy", "ray", "pytest", "mypy", "ruff"}


@pytest.mark.slow
def test_command_without_torch_names_the_extra(tmp_path):
    script = "import sys; sys.modules['torch'] = None; from reviewsift.cli.main import main; sys.exit(main())"
    command = [sys.executable, "-c", script, "train", ROOT / "training_data/written_triplets.jsonl", "--out", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, "make install EXTRAS=torch" in result.stderr) == (2, True), result.stderr


def write_script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@pytest.fixture
def run_make(tmp_path):
    """Run the Makefile in a copy of the checkout, with stub interpreters and an installer that only prints."""
    for name in ("Makefile", ".python-version", "pyproject.toml", "requirements.txt", "scripts/create_venv.sh"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / "bin").mkdir()
    for program in filter(None, map(shutil.which, ["make", "sh", "cat", "touch", "mkdir", "cp", "rm", "echo"])):
        (tmp_path / "bin" / Path(program).name).symlink_to(program)
    write_script(tmp_path / "bin/python3", "echo 3.15")

    def run_make(*arguments):
        command = ["make", "INSTALLER=echo installing", *arguments]
        environment = {"PATH": str(tmp_path / "bin")}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)

    return run_make


@needs_make
def test_make_explains_how_to_install_missing_python(run_make):
    result = run_make("install")
    assert result.returncode != 0
    assert "uv python install 3.14" in result.stderr


@needs_make
def test_make_replaces_old_venv_and_adds_torch_only_with_nvidia_driver(run_make, tmp_path):
    create_venv = 'rm -r .venv; mkdir -p .venv/bin; cp "$0" .venv/bin/python; touch .venv/bin/pip'
    write_script(tmp_path / "bin/python3.14", f'if [ "$1" = -m ]; then {create_venv}; else echo 3.14; fi')
    write_script(tmp_path / ".venv/bin/python", "echo 3.11")
    assert run_make("install").stdout.splitlines()[:1] == ["Creating .venv with python3.14"]
    assert "installing" not in run_make("install").stdout

    write_script(tmp_path / "bin/nvidia-smi", "echo GPU 0")
    assert "installing -c requirements.txt -e .[torch]\n" in run_make("install").stdout
    assert "installing -r requirements.txt\n" in run_make("install-all").stdout
