//! Writes commits to a bare repository through `git fast-import`.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, BufRead, BufReader, Write};
use std::ops::Range;
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use crate::{Commit, git};

/// Each file holds a range of numbered lines, so an edit's counts are known without a diff.
pub(super) type Files = BTreeMap<&'static str, Range<u64>>;

pub(super) struct Import {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// git knows the commits of a running import only by their marks.
    marks: HashMap<String, usize>,
}

/// Makes an empty repository, where there must be none yet.
pub(super) fn init(path: &Path) -> io::Result<()> {
    if path.exists() {
        let message = format!("{} exists already; name a new folder", path.display());
        return Err(io::Error::new(io::ErrorKind::AlreadyExists, message));
    }
    wait_for(
        git::command().args(["init", "--quiet", "--bare", "-b", "main", "--"]).arg(path).spawn()?,
    )
}

fn wait_for(mut git: Child) -> io::Result<()> {
    git.wait()?.success().then_some(()).ok_or_else(|| io::Error::other("git failed"))
}

impl Import {
    pub(super) fn start(path: &Path) -> io::Result<Self> {
        let mut command = git::command();
        command.arg("--git-dir").arg(path).args(["fast-import", "--quiet", "--force"]);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let pipes = process.stdin.take().zip(process.stdout.take());
        let (input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { process, input, output: BufReader::new(output), marks: HashMap::new() })
    }

    /// Writes `files` over those of the commit's first parent. Returns the sha.
    pub(super) fn commit(
        &mut self,
        on: &str,
        commit: &Commit,
        files: &Files,
    ) -> io::Result<String> {
        let mark = self.marks.len() + 1;
        let mut text = format!("commit {on}\nmark :{mark}\n");
        for (role, it) in [("author", &commit.author), ("committer", &commit.committer)] {
            text += &format!("{role} {} <{}> {} +0000\n", it.name, it.email, it.date);
        }
        text += &data(&commit.message);
        for (word, sha) in ["from", "merge"].into_iter().zip(&commit.parents) {
            text += &format!("{word} {}\n", self.name_of(sha));
        }
        for (path, lines) in files {
            let content: String = lines.clone().map(|line| format!("{path}:{line}\n")).collect();
            text += &format!("M 100644 inline {path}\n{}", data(&content));
        }
        text += &format!("\nget-mark :{mark}\n");
        self.input.write_all(text.as_bytes())?;
        let sha = (&mut self.output).lines().next().ok_or(io::ErrorKind::UnexpectedEof)??;
        self.marks.insert(sha.clone(), mark);
        Ok(sha)
    }

    /// Without a sha, it deletes the branch.
    pub(super) fn set_branch(&mut self, branch: &str, sha: Option<&str>) -> io::Result<()> {
        let target = sha.map_or_else(|| "0".repeat(40), |sha| self.name_of(sha));
        writeln!(self.input, "reset refs/heads/{branch}\nfrom {target}\n")
    }

    pub(super) fn finish(self) -> io::Result<()> {
        drop(self.input);
        wait_for(self.process)
    }

    fn name_of(&self, sha: &str) -> String {
        self.marks.get(sha).map_or_else(|| sha.into(), |mark| format!(":{mark}"))
    }
}

fn data(text: &str) -> String {
    format!("data {}\n{text}\n", text.len())
}
