"""Git repositories for `fake-github --git`."""

import subprocess


def commit_file(file, content, login="user1"):
    """Commits it in its folder, which becomes a repository if it is none."""
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(content)
    author = ["-c", f"user.name={login}", "-c", f"user.email={login}@example.com"]
    for command in ["init --initial-branch=main", "add .", "commit --message=edit --no-gpg-sign"]:
        git = ["git", *author, *command.split()]
        subprocess.run(git, cwd=file.parent, check=True, capture_output=True)
