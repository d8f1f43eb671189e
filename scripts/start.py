"""Set up a private environment in .venv, and run something in it.

    python3 scripts/start.py demo     or any other cuberig command
    python3 scripts/start.py test     the tests; further arguments go to pytest
    python3 scripts/start.py lint     ruff, mypy and the import rules

It needs nothing but Python, and installs again only when pyproject.toml has changed.
"""

from __future__ import annotations

import hashlib
import os
import platform
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(BIN / "python")
OLDEST_PYTHON = (3, 11)

# To build the firmware and run it on an emulated chip, and to open the page and the scan window.
TEST_PACKAGES = (
    *("arduino-builder", "arduino-core-avr", "avr-libc", "avrdude", "gcc-avr"),
    *("g++", "libelf-dev", "libsimavr-dev", "pkg-config"),
    *("chromium-headless-shell", "firefox-esr", "xvfb"),
)
LINTERS = (("ruff", "check"), ("ruff", "format", "--check"), ("mypy",), ("lint-imports",))


def is_raspberry_pi() -> bool:
    model = Path("/proc/device-tree/model")
    return model.exists() and b"Raspberry Pi" in model.read_bytes()


def requirement(extra: str) -> str:
    # Only Python's own word size tells a Raspberry Pi's 64-bit system from its 32-bit one.
    arm64 = platform.machine() == "aarch64" and sys.maxsize > 2**32
    wanted = {extra: bool(extra), "pi": is_raspberry_pi(), "pi64": arm64}
    extras = ",".join(name for name, is_wanted in wanted.items() if is_wanted)
    return f".[{extras}]" if extras else "."


def install(extra: str) -> None:
    """Install cuberig, with one of its optional groups if `extra` names one."""
    recipe = (ROOT / "pyproject.toml").read_bytes() + f"{ROOT} {sys.version}".encode()
    stamp = VENV / f"installed-{extra or 'cuberig'}"
    digest = hashlib.sha256(recipe).hexdigest()
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Setting up {VENV}. This takes a minute or two, once.", file=sys.stderr)
    # picamera2 and lgpio come from the system's packages, since pip would compile them.
    sharing = ["--system-site-packages"] if is_raspberry_pi() else []
    if subprocess.call([sys.executable, "-m", "venv", *sharing, str(VENV)], stdout=sys.stderr):
        sys.exit("Could not make an environment. On Debian or Ubuntu: apt install python3-venv")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    target = requirement(extra)
    if subprocess.call([*pip, "--prefer-binary", "-e", target], cwd=ROOT, stdout=sys.stderr):
        sys.exit("Could not install the dependencies. See pip's message above, then try again.")
    stamp.write_text(digest)


def install_test_tools() -> None:
    """On Debian and its kin. Elsewhere, or without the right to, the tests that need them skip."""
    if not shutil.which("apt-get"):
        return
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}\n", *TEST_PACKAGES]
    states = subprocess.run(query, capture_output=True, text=True).stdout.split()
    if states.count("installed") == len(TEST_PACKAGES):
        return
    print(f"Some tests need: {' '.join(TEST_PACKAGES)}", file=sys.stderr)
    apt = ["apt-get", "-qq"]
    if os.geteuid() != 0:
        if not shutil.which("sudo"):
            return
        apt = ["sudo", *([] if sys.stdin.isatty() else ["--non-interactive"]), *apt]
    if subprocess.call([*apt, "update"]) == 0:
        subprocess.call([*apt, "install", "-y", "--no-install-recommends", *TEST_PACKAGES])


def run(program: str, *arguments: str, cwd: Path | None = None) -> int:
    with subprocess.Popen([str(BIN / program), *arguments], cwd=cwd) as child:
        # Ctrl-C reaches the child too, which must be left to stop the motors and report.
        previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
        status = child.wait()
    signal.signal(signal.SIGINT, previous)
    return status


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"cuberig needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    task = arguments[0] if arguments[:1] in (["test"], ["lint"]) else ""
    install(task)
    if task == "test":
        install_test_tools()
        # One more than there are cores, since many tests wait for a port or a browser.
        workers = (f"--numprocesses={min((os.cpu_count() or 1) + 1, 4)}", "--dist=worksteal")
        # The workers fill the cores, so these libraries' own threads would only spin.
        os.environ.update(OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")
        return run("pytest", *workers, *arguments[1:], cwd=ROOT)
    if task == "lint":
        return max(abs(run(*linter, cwd=ROOT)) for linter in LINTERS)
    return run("cuberig", *arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
