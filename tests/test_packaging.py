import runpy
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement

from tests.support import ROOT

INSTALLED_AS = {
    "cuberig": "cuberig",
    "common": "cuberig/common",
    "configs": "cuberig/configs",
    "firmware": "cuberig/firmware",
    "robot": "cuberig/robot",
    "solver": "cuberig/solver",
    "vision": "cuberig/vision",
}


def test_the_wheel_holds_exactly_the_tree(tmp_path):
    # Built without the symlinks, as from a clone on Windows.
    source = tmp_path / "source"
    for folder in INSTALLED_AS:
        links = INSTALLED_AS if folder == "cuberig" else ()
        skipped = shutil.ignore_patterns("__pycache__", *links)
        shutil.copytree(ROOT / folder, source / folder, ignore=skipped)
    expected = {
        f"{target}/{path.relative_to(source / folder).as_posix()}"
        for folder, target in INSTALLED_AS.items()
        for path in (source / folder).rglob("*")
        if path.is_file()
    }
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)

    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


def test_the_layered_solver_loads_no_heavy_library():
    program = (
        "import sys; from cuberig.cli.app import execute;"
        "execute(['solve', '--method', 'layered', '--scramble', 'R']);"
        "print('heavy:', sorted({'cv2', 'numpy', 'scipy', 'serial'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.endswith("heavy: []\n")


# The sys_platform, platform_machine and platform_release that each reports, and its wheels' tag.
PLATFORMS = {
    "Debian": ("linux", "x86_64", "6.1.0-18-amd64", "linux_x86_64"),
    "Ubuntu on a Pi": ("linux", "aarch64", "6.8.0-1004-raspi", "linux_aarch64"),
    "64-bit Pi 5": ("linux", "aarch64", "6.6.31+rpt-rpi-2712", "linux_aarch64"),
    "64-bit Pi 4": ("linux", "aarch64", "6.1.0-rpi6-rpi-v8", "linux_aarch64"),
    "32-bit Pi 4": ("linux", "aarch64", "6.1.0-rpi6-rpi-v8", "linux_armv7l"),
    "32-bit Pi 4, Bullseye": ("linux", "aarch64", "6.1.21-v8+", "linux_armv7l"),
    "32-bit Pi 3": ("linux", "armv7l", "6.1.21-v7+", "linux_armv7l"),
    "Apple silicon": ("darwin", "arm64", "24.1.0", "macosx_arm64"),
    "Intel Mac": ("darwin", "x86_64", "23.6.0", "macosx_x86_64"),
    "Windows": ("win32", "AMD64", "10", "win_amd64"),
    "Windows on ARM": ("win32", "ARM64", "11", "win_arm64"),
}
# For each release, the minor versions of Python 3 that it has wheels for, by tag.
_USUAL = ("linux_x86_64", "linux_aarch64", "macosx_arm64", "win_amd64")
WHEELS = {
    "numba": {
        "0.62.1": dict.fromkeys([*_USUAL, "macosx_x86_64"], range(10, 14)),
        "0.63.0": dict.fromkeys(_USUAL, range(10, 15)),
        "0.68.1": dict.fromkeys(_USUAL, range(10, 16)) | {"win_arm64": range(12, 15)},
    },
    "pillow-heif": {"1.9.0": dict.fromkeys([*_USUAL, "macosx_x86_64", "win_arm64"], range(11, 16))},
}


@pytest.mark.parametrize("package", WHEELS)
@pytest.mark.parametrize("name", PLATFORMS)
def test_a_compiled_package_is_installed_exactly_where_it_has_a_wheel(monkeypatch, name, package):
    system, machine, release, tag = PLATFORMS[name]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    requirement = runpy.run_path(str(ROOT / "scripts/start.py"))["requirement"]
    with monkeypatch.context() as there:
        there.setattr("platform.machine", lambda: machine)
        there.setattr("sys.maxsize", 2**31 - 1 if tag == "linux_armv7l" else 2**63 - 1)
        extra = project["optional-dependencies"].get(requirement("").strip(".[]"), [])

    for minor in range(11, 16):
        environment = {
            "sys_platform": system,
            "platform_machine": machine,
            "platform_release": release,
            "python_version": f"3.{minor}",
        }
        asked = [
            each.specifier
            for each in map(Requirement, project["dependencies"] + extra)
            if each.name == package and (not each.marker or each.marker.evaluate(environment))
        ]
        built = [version for version, tags in WHEELS[package].items() if minor in tags.get(tag, ())]
        # pip takes the newest release that is allowed, and compiles it if it has no wheel.
        allowed = [version for version in WHEELS[package] if all(version in s for s in asked)]
        assert (allowed[-1:] if asked else []) == built[-1:], f"Python 3.{minor}"
