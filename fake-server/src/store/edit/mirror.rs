//! Makes the API agree with a real repository.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::Path;
use std::sync::Arc;

use super::RepoMut;
use crate::{Account, Commit, Issue, Pull, Signature, Time, User, git};

const LOG_FORMAT: &str = "--format=%H%n%P%n%an%n%ae%n%at%n%cn%n%ce%n%ct%n%B";

impl RepoMut<'_> {
    /// Serves the repository at `path` to git, and takes its commits, branches and default branch
    /// into the API, with a pull for each `refs/pull/N/head`. Call it again after a change there.
    /// An address `LOGIN@example.com` belongs to the account `LOGIN`.
    pub fn serve_git(&mut self, path: &Path) -> io::Result<()> {
        let ask = |arguments: &[&str]| {
            let output = git::command().arg("-C").arg(path).args(arguments).output()?;
            let text = |bytes| String::from_utf8_lossy(bytes).trim_end_matches('\n').to_owned();
            match output.status.success() {
                true => Ok(text(&output.stdout)),
                false => Err(io::Error::other(text(&output.stderr))),
            }
        };
        self.git_dir = Some(ask(&["rev-parse", "--absolute-git-dir"])?.into());
        self.default_branch = ask(&["branch", "--show-current"])?;
        for commit in ask(&["log", "--all", "-z", LOG_FORMAT])?.split('\0').filter_map(commit) {
            self.graph.commits.insert(commit.sha.clone(), Arc::new(commit));
        }
        let listed = ask(&["for-each-ref", "--format=%(refname) %(objectname)"])?;
        let refs: BTreeMap<_, _> = listed.lines().filter_map(|line| line.split_once(' ')).collect();
        for branch in Vec::from_iter(self.graph.branches.current.keys().cloned()) {
            self.delete_branch(&branch);
        }
        let mut heads = BTreeMap::new();
        for (name, sha) in refs {
            match name.splitn(4, '/').collect::<Vec<_>>()[..] {
                [_, "heads", ..] => _ = self.set_branch(&name["refs/heads/".len()..], sha),
                [_, "pull", number, "head"] => {
                    heads.extend(number.parse().map(|it: u64| (it, sha)))
                }
                _ => {}
            }
        }
        let merged = self.log(&self.default_branch).iter().map(|it| it.sha.clone()).collect();
        heads.into_iter().for_each(|(number, head)| self.mirror_pull(number, head, &merged));
        Ok(())
    }

    /// Its commits are those that the default branch lacked when its head last moved.
    fn mirror_pull(&mut self, number: u64, head: &str, merged: &HashSet<String>) {
        if self.pull(number).is_some_and(|pull| pull.head_sha == head) {
            return;
        }
        let mut commits = self.graph.walk(self.graph.find(head).as_deref(), Time::MIN);
        commits.retain(|commit| commit.sha == head || !merged.contains(&commit.sha));
        commits.reverse();
        let push = |issue: &mut Issue, pull: &mut Pull| {
            (issue.number, pull.head_sha, pull.commits) = (number, head.to_owned(), commits);
        };
        match self.pull(number) {
            Some(_) => _ = self.edit_pull(number, push),
            None => _ = self.add_pull(push),
        }
    }
}

fn commit(text: &str) -> Option<Commit> {
    let mut fields = text.splitn(9, '\n');
    let (sha, parents) = (fields.next()?.to_owned(), fields.next()?);
    let mut signature = || {
        let (name, email) = (fields.next()?.to_owned(), fields.next()?.to_owned());
        let user = email.strip_suffix("@example.com").map(User::named);
        let account = user.map_or(Account::Unlinked, Account::Linked);
        Some(Signature { name, email, date: fields.next()?.parse().unwrap_or(0), account })
    };
    Some(Commit {
        sha,
        parents: parents.split_whitespace().map(str::to_owned).collect(),
        author: signature()?,
        committer: signature()?,
        message: fields.next()?.trim_end_matches('\n').to_owned(),
        ..Commit::default()
    })
}
