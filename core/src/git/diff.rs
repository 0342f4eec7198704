//! Commits with their changes: the command that prints them, and the parser of its output.
//!
//! For each commit git prints a header, a `--raw` entry for each file, a `--numstat` entry for
//! each, and then the patches, all in one order. So paths are taken from the first, and the rest
//! is matched by position: patch headers are ambiguous.

use std::sync::Arc;

use tokio::io::AsyncRead;

use super::failure::unreadable;
use super::history::SUMMARY_FORMAT;
use super::patch_ids::PatchIds;
use super::process::{Output, Pipe, Process};
use super::{Id, Repository, Summary};
use crate::error::Result;

/// Opens a commit's header. No line of a patch can start with it.
pub(super) const HEADER_MARK: u8 = 1;
const PATCH_OPENING: &[u8] = b"diff --git ";
const MAX_PATCH_BYTES: usize = 1 << 20;
const SUBMODULE_MODE: &str = "160000";
const ABSENT_MODE: &str = "000000";

/// How much git is to compute.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Detail {
    pub(crate) files: bool,
    /// These two need `files`.
    pub(crate) counts: bool,
    pub(crate) patches: bool,
    pub(crate) patch_ids: bool,
    /// Compare a merge with its first parent. Otherwise it has no files.
    pub(crate) merges: bool,
}

#[derive(Debug)]
pub(crate) struct Commit {
    pub(crate) summary: Summary,
    pub(crate) committer_name: String,
    pub(crate) committer_email: String,
    pub(crate) parents: Vec<Id>,
    pub(crate) message: String,
    pub(crate) changed_files: usize,
    /// Added and deleted, in all files that have lines.
    pub(crate) lines: (i64, i64),
    pub(crate) patch_id: Option<Id>,
}

#[derive(Debug, Default)]
pub(crate) struct Change {
    pub(crate) path: String,
    pub(crate) previous_path: Option<String>,
    pub(crate) status: &'static str,
    pub(crate) previous_blob: Option<Id>,
    pub(crate) blob: Option<Id>,
    /// Added and deleted. None for a binary file and for a submodule.
    pub(crate) lines: Option<(i64, i64)>,
    pub(crate) is_binary: bool,
    pub(crate) patch: Option<String>,
    pub(crate) is_patch_cut: bool,
    is_submodule: bool,
}

/// Each commit gives its changes, and then its end.
#[derive(Debug)]
pub(crate) enum Record {
    Change(Arc<Commit>, Box<Change>),
    End(Arc<Commit>),
}

impl Record {
    pub(crate) fn commit(&self) -> &Commit {
        let (Self::Change(commit, _) | Self::End(commit)) = self;
        commit
    }

    pub(crate) fn is_end(&self) -> bool {
        matches!(self, Self::End(_))
    }
}

/// One git, working through a list of commits.
pub(super) struct Diffs<R = Pipe> {
    output: Output<R>,
    detail: Detail,
    expected: std::vec::IntoIter<Id>,
    patch_ids: Option<PatchIds>,
    current: Option<(Arc<Commit>, std::vec::IntoIter<Change>)>,
    /// The line that opens the next file's patch has been read.
    is_in_next_patch: bool,
}

impl Diffs {
    pub(super) fn start(repository: &Repository, ids: Vec<Id>, detail: Detail) -> Result<Self> {
        let patch_ids = detail.patch_ids.then(|| PatchIds::start(repository, &ids)).transpose()?;
        let format = format!("--format=%x{HEADER_MARK:02x}{SUMMARY_FORMAT}%n%cn%n%ce%n%P%n%B");
        let choices: [(bool, &[&str]); 6] = [
            (!detail.files, &["log", "--no-walk=unsorted"]),
            // The limit on renames is git's default, which differs between versions.
            (
                detail.files,
                &["diff-tree", "--always", "--root", "-r", "--raw", "-M", "-C", "-l1000"],
            ),
            (detail.files && detail.merges, &["--diff-merges=first-parent"]),
            (detail.counts, &["--numstat"]),
            (detail.patches, &["--patch"]),
            (true, &["--stdin", "-z", "--no-abbrev", &format]),
        ];
        let chosen = choices.iter().filter(|(is_chosen, _)| *is_chosen);
        let arguments: Vec<_> = chosen.flat_map(|(_, arguments)| *arguments).copied().collect();
        let output = Process::start(repository.fed(&arguments, &ids)?)?;
        Ok(Self { patch_ids, ..Self::new(output, ids, detail) })
    }
}

impl<R: AsyncRead + Unpin> Diffs<R> {
    pub(super) fn new(output: Output<R>, ids: Vec<Id>, detail: Detail) -> Self {
        let expected = ids.into_iter();
        Self { output, detail, expected, patch_ids: None, current: None, is_in_next_patch: false }
    }

    pub(super) async fn next(&mut self) -> Result<Option<Record>> {
        let (commit, mut changes) = match self.current.take() {
            Some(current) => current,
            None => match self.expected.next() {
                Some(id) => self.commit(id).await?,
                None => return Ok(None),
            },
        };
        let Some(mut change) = changes.next() else {
            // A commit counts as whole only if git got beyond it.
            return match self.section().await? {
                Some(HEADER_MARK) | None if !self.is_in_next_patch => Ok(Some(Record::End(commit))),
                _ => Err(unreadable("the end of a commit")),
            };
        };
        if self.detail.patches {
            self.patch(&mut change).await?;
        }
        self.current = Some((commit.clone(), changes));
        Ok(Some(Record::Change(commit, Box::new(change))))
    }

    /// Passes separators, and tells the first byte of what follows.
    async fn section(&mut self) -> Result<Option<u8>> {
        while let Some(0 | b'\n') = self.output.peek().await? {
            self.output.skip();
        }
        self.output.peek().await
    }

    async fn field(&mut self) -> Result<String> {
        self.output.text(0).await?.ok_or_else(|| unreadable("its end"))
    }

    async fn commit(&mut self, id: Id) -> Result<(Arc<Commit>, std::vec::IntoIter<Change>)> {
        // git passes over a commit that it cannot find, without failing.
        let commit = header(&self.field().await?).filter(|commit| commit.summary.id == id);
        let mut commit = commit.ok_or_else(|| unreadable(&format!("commit {id}")))?;
        let mut changes = Vec::new();
        while self.section().await? == Some(b':') {
            let mut change = raw(&self.field().await?).ok_or_else(|| unreadable("a status"))?;
            if matches!(change.status, "renamed" | "copied") {
                change.previous_path = Some(self.path().await?);
            }
            change.path = self.path().await?;
            changes.push(change);
        }
        let has_counts = self.detail.counts;
        for change in changes.iter_mut().filter(|_| has_counts) {
            self.count(change).await?;
            let (added, deleted) = change.lines.unwrap_or_default();
            commit.lines = (commit.lines.0 + added, commit.lines.1 + deleted);
        }
        commit.changed_files = changes.len();
        if let Some(patch_ids) = &mut self.patch_ids {
            commit.patch_id = patch_ids.of(id).await?;
        }
        Ok((Arc::new(commit), changes.into_iter()))
    }

    /// A path is part of a key, so bytes that are not UTF-8 must stay distinct: each becomes a
    /// replacement character and its two digits.
    async fn path(&mut self) -> Result<String> {
        let bytes = self.output.bytes(0).await?.ok_or_else(|| unreadable("a path"))?;
        let mut path = String::new();
        for chunk in bytes.utf8_chunks() {
            path.push_str(chunk.valid());
            path.extend(chunk.invalid().iter().map(|byte| format!("\u{fffd}{byte:02X}")));
        }
        Ok(path)
    }

    async fn count(&mut self, change: &mut Change) -> Result<()> {
        let entry = self.field().await?;
        let mut fields = entry.splitn(3, '\t');
        let lines = fields.next().zip(fields.next()).ok_or_else(|| unreadable("line counts"))?;
        change.is_binary = lines == ("-", "-");
        if !change.is_binary && !change.is_submodule {
            let numbers = lines.0.parse().ok().zip(lines.1.parse().ok());
            change.lines = Some(numbers.ok_or_else(|| unreadable("line counts"))?);
        }
        if change.previous_path.is_some() {
            self.field().await?;
            self.field().await?;
        }
        Ok(())
    }

    /// The hunks alone, as GitHub gives them. The excess is dropped as it is read.
    async fn patch(&mut self, change: &mut Change) -> Result<()> {
        let mut hunks = Vec::new();
        // A change of type is printed as a removal and an addition.
        for _ in 0..if change.status == "changed" { 2 } else { 1 } {
            self.hunks(&mut hunks).await?;
        }
        if !hunks.is_empty() && !change.is_submodule {
            hunks.pop_if(|last| *last == b'\n');
            let text = String::from_utf8_lossy(&hunks);
            change.is_patch_cut = text.len() > MAX_PATCH_BYTES;
            change.patch = Some(text[..text.floor_char_boundary(MAX_PATCH_BYTES)].to_owned());
        }
        Ok(())
    }

    async fn hunks(&mut self, hunks: &mut Vec<u8>) -> Result<()> {
        if !std::mem::take(&mut self.is_in_next_patch) {
            self.section().await?;
            if !self.passes_opening().await? {
                return Err(unreadable("a patch"));
            }
        }
        let mut is_in_hunks = false;
        while !self.is_in_next_patch
            && let Some(first) = self.output.peek().await?.filter(|first| *first > HEADER_MARK)
        {
            is_in_hunks |= first == b'@';
            if is_in_hunks && first != b'd' {
                // With room for a last line break, and for the rest of a character at the cut.
                self.output.read(b'\n', hunks, MAX_PATCH_BYTES + 4).await?;
            } else {
                self.is_in_next_patch = self.passes_opening().await?;
            }
        }
        Ok(())
    }

    /// Passes a line, and tells whether it opens a file's patch.
    async fn passes_opening(&mut self) -> Result<bool> {
        let mut start = Vec::new();
        self.output.read(b'\n', &mut start, PATCH_OPENING.len()).await?;
        Ok(start == PATCH_OPENING)
    }
}

fn header(text: &str) -> Option<Commit> {
    let mut fields = text.strip_prefix(char::from(HEADER_MARK))?.splitn(9, '\n');
    Some(Commit {
        summary: Summary::parse(&mut fields)?,
        committer_name: fields.next()?.to_owned(),
        committer_email: fields.next()?.to_owned(),
        parents: fields.next()?.split_whitespace().map(Id::parse).collect::<Option<_>>()?,
        // As in the API.
        message: fields.next()?.trim_end_matches('\n').to_owned(),
        changed_files: 0,
        lines: (0, 0),
        patch_id: None,
    })
}

/// From `:MODE MODE BLOB BLOB STATUS`.
fn raw(entry: &str) -> Option<Change> {
    let fields: Vec<_> = entry.strip_prefix(':')?.split(' ').collect();
    let [old_mode, new_mode, old_blob, new_blob, status] = fields[..] else { return None };
    let blob = |mode, id| Id::parse(id).filter(|_| ![ABSENT_MODE, SUBMODULE_MODE].contains(&mode));
    Some(Change {
        status: match status.get(..1)? {
            "A" => "added",
            "D" => "removed",
            "M" => "modified",
            "R" => "renamed",
            "C" => "copied",
            "T" => "changed",
            _ => return None,
        },
        previous_blob: blob(old_mode, old_blob),
        blob: blob(new_mode, new_blob),
        is_submodule: [old_mode, new_mode].contains(&SUBMODULE_MODE),
        ..Change::default()
    })
}
