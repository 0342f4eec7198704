//! Items given as JSON, which are served byte for byte.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::{Issue, Pull, RepoMut};
use crate::{Kind, Time, parse_time};

/// The JSON to serve in place of a row's fields, which then only sort and filter it.
#[derive(Clone, Debug)]
pub struct Verbatim {
    pub kind: Kind,
    pub json: Bytes,
}

/// A recorded list that is served as it is, whatever else the store holds.
#[derive(Debug)]
pub(crate) struct RecordedList {
    /// The member that holds the items, if they come in an object.
    pub wrapper: Option<&'static str>,
    pub items: Vec<Box<RawValue>>,
}

impl RepoMut<'_> {
    /// Adds an item whose bytes are served unchanged, even if they are not valid JSON.
    ///
    /// Its key, state and timestamps are read from it where possible. A commit becomes the tip
    /// of the default branch. A pull appears in the list of `kind` only.
    pub fn add_raw(&mut self, kind: Kind, json: impl AsRef<[u8]>) {
        let fields = Fields::of(json.as_ref());
        let verbatim = Some(Verbatim { kind, json: Bytes::copy_from_slice(json.as_ref()) });
        let id = fields.get("id");
        let created_at = fields.time("created_at").unwrap_or(self.now);
        let updated_at = fields.time("updated_at").unwrap_or(created_at);
        match kind {
            Kind::Issues | Kind::Pulls => {
                let is_pull = kind == Kind::Pulls || fields.has("pull_request");
                let closed = fields.get::<String>("state").is_some_and(|state| state == "closed");
                self.add_issue(|issue| {
                    let id = id.unwrap_or(issue.id);
                    *issue = Issue {
                        id: if kind == Kind::Issues { id } else { issue.id },
                        number: fields.get("number").unwrap_or(issue.number),
                        title: fields.get("title").unwrap_or_default(),
                        comments: fields.get("comments").unwrap_or_default(),
                        created_at,
                        updated_at,
                        closed_at: closed.then(|| fields.time("closed_at").unwrap_or(updated_at)),
                        pull: is_pull.then(|| Pull { id, ..Pull::default() }),
                        verbatim,
                        ..Issue::default()
                    };
                });
            }
            Kind::Comments => {
                self.import_comment(0, |comment| {
                    comment.id = id.unwrap_or(comment.id);
                    comment.body = fields.get("body").unwrap_or_default();
                    (comment.created_at, comment.updated_at) = (created_at, updated_at);
                    comment.verbatim = verbatim;
                });
            }
            Kind::Commits => {
                let git = fields.object("commit");
                self.add_commit(&self.default_branch.clone(), |commit| {
                    commit.sha = fields.get("sha").unwrap_or_else(|| commit.sha.clone());
                    commit.message = git.get("message").unwrap_or_default();
                    commit.author.date = git.object("author").time("date").unwrap_or(created_at);
                    commit.committer.date =
                        git.object("committer").time("date").unwrap_or(created_at);
                    commit.verbatim = verbatim;
                });
            }
            Kind::Releases => {
                self.add_release(|release| {
                    release.id = id.unwrap_or(release.id);
                    release.name = fields.get("name");
                    (release.created_at, release.updated_at) = (created_at, Some(updated_at));
                    release.published_at =
                        (fields.get("draft") != Some(true)).then_some(created_at);
                    release.verbatim = verbatim;
                });
            }
            Kind::Runs => {
                self.add_run(|run| {
                    run.id = id.unwrap_or(run.id);
                    run.name = fields.get("name");
                    (run.status, run.conclusion) = (fields.get("status"), fields.get("conclusion"));
                    (run.created_at, run.updated_at) = (created_at, updated_at);
                    run.verbatim = verbatim;
                });
            }
            _ => unreachable!("{kind:?} is not one of Kind::BASIC"),
        }
    }
}

/// The members of a JSON object, each parsed on demand so that an odd one spoils no other.
pub(crate) struct Fields(BTreeMap<String, Box<RawValue>>);

impl Fields {
    pub(crate) fn of(json: &[u8]) -> Self {
        Self(serde_json::from_str(&String::from_utf8_lossy(json)).unwrap_or_default())
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|value| value.get() != "null")
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_str(self.0.get(name)?.get()).ok()
    }

    fn object(&self, name: &str) -> Self {
        Self(self.get(name).unwrap_or_default())
    }

    fn time(&self, name: &str) -> Option<Time> {
        parse_time(&self.get::<String>(name)?)
    }
}
