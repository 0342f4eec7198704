"""Lets pip and uv install from a checkout or a git URL, with Rust and a C compiler."""

import shutil
import subprocess
from pathlib import Path


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    """`--config-settings profile=debug` gives a quicker build of a slower program."""
    if not shutil.which("cargo"):
        raise SystemExit(
            "building pz-github needs Rust; install it from https://rustup.rs, or use a wheel"
        )
    profile = (config_settings or {}).get("profile", "release")
    written = subprocess.check_output(
        ["cargo", "xtask", "package", f"--profile={profile}"], text=True
    )
    [wheel] = [Path(line) for line in written.splitlines() if line.endswith(".whl")]
    shutil.copy(wheel, wheel_directory)
    return wheel.name


def build_sdist(sdist_directory: str, config_settings: dict[str, str] | None = None) -> str:
    raise SystemExit("pz-github has no source distribution; build a wheel, or install from git")
