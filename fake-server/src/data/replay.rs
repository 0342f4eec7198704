//! Recorded response bodies, loaded as they are.

use std::path::Path;
use std::{fs, io};

use serde_json::value::RawValue;

use crate::store::{Fields, RecordedList};
use crate::{FIXTURE_START, Kind, State};

impl State {
    /// Loads each `NAME.json` in `folder` that holds one of the six kinds as the repository
    /// `recorded/NAME`, and returns those names with their kinds. Jobs and issue events are loaded
    /// likewise, and not returned. Other files are passed over.
    pub fn replay(&mut self, folder: impl AsRef<Path>) -> io::Result<Vec<(String, Kind)>> {
        let mut paths: Vec<_> =
            fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
        paths.sort();
        let mut loaded = Vec::new();
        for path in paths {
            let Some(name) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".json"))
            else {
                continue;
            };
            let mut items = read_items(&path).map_err(|error| {
                io::Error::new(error.kind(), format!("{}: {error}", path.display()))
            })?;
            let full_name = format!("recorded/{name}");
            let Some(kind) = items.first().and_then(|item| kind_of(item)) else {
                self.replay_list(&full_name, items);
                continue;
            };
            if kind == Kind::Commits {
                // Each becomes the parent of the next, and the log starts at the last.
                items.reverse();
            }
            let mut repo = self.create_repo(&full_name);
            repo.public_drafts = true;
            items.iter().for_each(|item| repo.add_raw(kind, item.get()));
            loaded.push((full_name, kind));
        }
        Ok(loaded)
    }

    fn replay_list(&mut self, full_name: &str, items: Vec<Box<RawValue>>) {
        let Some(first) = items.first().map(|item| Fields::of(item.get().as_bytes())) else {
            return;
        };
        let run_id = first.get::<u64>("run_id");
        let (path, wrapper) = match run_id {
            Some(id) => (format!("actions/runs/{id}/jobs"), Some("jobs")),
            None if first.has("event") && first.has("issue") => ("issues/events".into(), None),
            None => return,
        };
        let mut repo = self.create_repo(full_name);
        if let Some(id) = run_id {
            repo.at(FIXTURE_START).add_run(|run| run.id = id);
        }
        repo.recorded.insert(path, RecordedList { wrapper, items });
    }
}

fn read_items(path: &Path) -> io::Result<Vec<Box<RawValue>>> {
    let body: Box<RawValue> = serde_json::from_slice(&fs::read(path)?)?;
    if body.get().starts_with('[') {
        return Ok(serde_json::from_str(body.get())?);
    }
    let fields = Fields::of(body.get().as_bytes());
    Ok(fields.get("workflow_runs").or_else(|| fields.get("jobs")).unwrap_or_else(|| vec![body]))
}

fn kind_of(item: &RawValue) -> Option<Kind> {
    // In this order, since a pull has all that tells an issue or a comment.
    const TELLTALES: [(Kind, [&str; 2]); 6] = [
        (Kind::Pulls, ["head", "base"]),
        (Kind::Issues, ["number", "comments_url"]),
        (Kind::Comments, ["id", "issue_url"]),
        (Kind::Commits, ["sha", "commit"]),
        (Kind::Releases, ["id", "tag_name"]),
        (Kind::Runs, ["run_number", "workflow_id"]),
    ];
    let fields = Fields::of(item.get().as_bytes());
    TELLTALES
        .iter()
        .find(|(_, names)| names.iter().all(|name| fields.has(name)))
        .map(|(kind, _)| *kind)
}
