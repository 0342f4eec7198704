"""Git repositories for `fake-github --git`."""

import subprocess
from pathlib import Path


def commit_file(file: Path, content: bytes) -> None:
    """Commits it in its folder, which becomes a repository if it is none."""
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(content)
    author = ["-c", "user.name=user1", "-c", "user.email=user1@example.com"]
    for command in ["init --initial-branch=main", "add .", "commit --message=edit --no-gpg-sign"]:
        git = ["git", *author, *command.split()]
        subprocess.run(git, cwd=file.parent, check=True, capture_output=True)
