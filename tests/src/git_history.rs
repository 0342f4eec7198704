//! Real git repositories, written through `git fast-import`.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use fake_github::Time;
use tempfile::TempDir;

/// A bare repository whose default branch is `main`.
#[derive(Debug)]
pub struct GitHistory(TempDir);

/// A commit to be made.
#[derive(Clone, Debug)]
pub struct Draft {
    reference: String,
    pub author: Vec<u8>,
    pub message: Vec<u8>,
    authored_at: Time,
    committed_at: Time,
    /// None continues the ref, within one [`GitHistory::import`].
    parents: Option<Vec<String>>,
    changes: Vec<u8>,
}

impl Default for GitHistory {
    fn default() -> Self {
        Self::new("sha1")
    }
}

impl GitHistory {
    pub fn new(object_format: &str) -> Self {
        let history = Self(TempDir::new().unwrap());
        history.git(&["init", "--bare", "-b", "main", "--object-format", object_format]);
        history
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        self.git_with(arguments, b"")
    }

    /// Its output, without the last line breaks.
    #[track_caller]
    pub fn git_with(&self, arguments: &[&str], input: &[u8]) -> String {
        let mut git = Command::new("git");
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_DIR", self.path());
        git.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = git.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned()
    }

    /// Returns the last one's id.
    #[track_caller]
    pub fn import(&self, drafts: impl IntoIterator<Item = Draft>) -> String {
        let mut stream = Vec::new();
        drafts.into_iter().for_each(|draft| draft.write(&mut stream));
        stream.extend(b"get-mark :1\n");
        self.git_with(&["fast-import", "--quiet", "--force"], &stream)
    }

    /// The commits that the revisions reach.
    pub fn commits(&self, revisions: &str) -> Vec<String> {
        self.git(&["rev-list", revisions]).lines().map(str::to_owned).collect()
    }
}

impl Draft {
    /// On a branch, or on a ref given in full.
    pub fn on(name: &str, time: Time) -> Self {
        Self {
            reference: format!(
                "{}{name}",
                if name.starts_with("refs/") { "" } else { "refs/heads/" }
            ),
            author: b"user1 <user1@example.com>".into(),
            message: format!("at {time}\n").into(),
            authored_at: time,
            committed_at: time,
            parents: None,
            changes: Vec::new(),
        }
    }

    #[must_use]
    pub fn after(self, parents: &[&str]) -> Self {
        Self { parents: Some(parents.iter().map(|it| (*it).to_owned()).collect()), ..self }
    }

    #[must_use]
    pub fn by(self, author: impl Into<Vec<u8>>, authored_at: Time) -> Self {
        Self { author: author.into(), authored_at, ..self }
    }

    #[must_use]
    pub fn put(self, path: impl AsRef<[u8]>, content: impl AsRef<[u8]>) -> Self {
        self.put_as("100644", path, content)
    }

    /// The content of a submodule is its commit's id.
    #[must_use]
    pub fn put_as(mut self, mode: &str, path: impl AsRef<[u8]>, content: impl AsRef<[u8]>) -> Self {
        let (path, content) = (quoted(path.as_ref()), content.as_ref());
        if mode == "160000" {
            writeln!(self.changes, "M {mode} {} {path}", content.escape_ascii()).unwrap();
        } else {
            writeln!(self.changes, "M {mode} inline {path}").unwrap();
            data(&mut self.changes, content);
        }
        self
    }

    #[must_use]
    pub fn remove(mut self, path: impl AsRef<[u8]>) -> Self {
        writeln!(self.changes, "D {}", quoted(path.as_ref())).unwrap();
        self
    }

    fn write(self, stream: &mut Vec<u8>) {
        if self.parents.is_some() {
            writeln!(stream, "reset {}", self.reference).unwrap();
        }
        write!(stream, "commit {}\nmark :1\nauthor ", self.reference).unwrap();
        stream.extend(&self.author);
        writeln!(stream, " {} +0530", self.authored_at).unwrap();
        writeln!(stream, "committer ci <ci@build.invalid> {} -0800", self.committed_at).unwrap();
        data(stream, &self.message);
        for (index, parent) in self.parents.iter().flatten().enumerate() {
            writeln!(stream, "{} {parent}", if index == 0 { "from" } else { "merge" }).unwrap();
        }
        stream.extend(self.changes);
        stream.push(b'\n');
    }
}

fn data(stream: &mut Vec<u8>, bytes: &[u8]) {
    writeln!(stream, "data {}", bytes.len()).unwrap();
    stream.extend(bytes);
    stream.push(b'\n');
}

fn quoted(path: &[u8]) -> String {
    format!("\"{}\"", path.iter().map(|byte| format!("\\{byte:03o}")).collect::<String>())
}
