"""Install the project as a user would: away from the checkout, on a machine with no Node."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

PROJECT = Path(__file__).parents[2]


def run(folder, *command):
    """Run a command in ``folder``, with git as the only program on PATH."""
    tools = folder / "tools"
    if not tools.exists():
        tools.mkdir()
        if git := shutil.which("git"):
            (tools / "git").symlink_to(git)
    quiet = {"PATH": str(tools), "PYTHONPATH": "", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    done = subprocess.run(
        command, cwd=folder, env=os.environ | quiet, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build_wheel(folder):
    run(folder, sys.executable, "-m", "pip", "wheel", "--no-deps", PROJECT)
    [wheel] = folder.glob("*.whl")
    return wheel


def install(folder, requirement):
    """The Python of a new environment that borrows every package but mlwidgets from this one."""
    home = folder / "environment"
    venv.create(home, symlinks=True)
    python = home / "bin/python"
    pip = [sys.executable, "-m", "pip", "--python", python]
    run(folder, *pip, "install", "--no-deps", "--no-compile", requirement)
    [packages] = home.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    for name in ("share", "etc"):
        (home / name).symlink_to(Path(sys.prefix, name))
    return python
