//! A small repository in which every field has a value somewhere, and so has every known oddity.

use super::FIXTURE_START;
use crate::kinds::{
    actions, alerts, code, deployments, discussions, issues, links, people, planning, pulls,
    repository,
};
use crate::{DAY, Kind, OwnerMut, RepoMut, State};

pub(crate) const AWKWARD_TEXT: &str =
    "NUL \0, tab \t, \"quotes\", back\\slash, <c++>, naïve, 日本語, 🐛\r\nsecond line";
pub(crate) const BOT: &str = "helper[bot]";

type Part = fn(&mut RepoMut);

/// With the day on which each is added.
const PARTS: [(i64, Part); 16] = [
    (0, issues::sample),
    (1, issues::sample_pulls),
    (2, issues::sample_comments),
    (3, actions::sample_runs),
    (4, code::sample_commits),
    (5, code::sample_releases),
    (6, children),
    (6, links::sample),
    (6, deployments::sample),
    (7, actions::sample_jobs),
    (7, actions::sample_checks),
    (7, planning::sample),
    (7, discussions::sample),
    (7, people::sample),
    (7, repository::sample),
    (7, alerts::sample),
];

impl State {
    /// Adds the organisation `sample` with `sample/repo`,
    /// and `sample/broken-text`, where the one row of each kind holds a lone
    /// surrogate and invalid UTF-8. They are apart because most JSON parsers refuse the second.
    pub fn add_sample(&mut self) {
        let mut repo = self.create_repo("sample/repo");
        repo.created_at = FIXTURE_START;
        for (day, add_rows) in PARTS {
            add_rows(&mut repo.at(FIXTURE_START + day * DAY));
        }
        repo.lists.fill("sample/repo", FIXTURE_START, 3);
        let mut owner = OwnerMut { now: FIXTURE_START, ..self.owner("sample") };
        people::sample_organization(&mut owner);
        planning::sample_organization(&mut owner);
        // GitHub forgets reports, so these go by the clock.
        owner.created_at -= 9 * DAY;
        let made = owner.created_at;
        owner.lists.fill("sample", made + 4 * DAY, 3);
        broken_text(&mut self.create_repo("sample/broken-text"));
    }
}

/// The rows go under items that are there already, and leave their timestamps as they are.
fn children(repo: &mut RepoMut) {
    let [issue, pull] = [Kind::Issues, Kind::Pulls].map(|kind| repo.truth(kind).remove(0));
    for add_rows in [
        pulls::sample_commits,
        pulls::sample_reviews,
        pulls::sample_review_comments,
        issues::sample_pull_events,
    ] {
        add_rows(&mut repo.at(pull.updated_at), pull.handle);
    }
    issues::sample_issue_events(&mut repo.at(issue.updated_at), issue.handle, pull.handle);
    for item in [issue, pull] {
        repo.edit_issue_quietly(item.handle, |it| it.title = item.marker);
    }
}

fn broken_text(repo: &mut RepoMut) {
    const TEXT: &[u8] = b"\"lone \\ud83d, invalid \xff\"";
    const DATE: &str = r#""2026-01-01T00:00:00Z""#;
    let common = format!(r#""id":1,"created_at":{DATE},"updated_at":{DATE}"#);
    for kind in Kind::BASIC {
        let (before, after) = match kind {
            Kind::Issues => (format!(r#"{{{common},"number":1,"state":"open","title":"#), "}"),
            Kind::Pulls => (format!(r#"{{{common},"number":2,"state":"open","title":"#), "}"),
            Kind::Comments => {
                let issue = "https://api.github.com/repos/sample/broken-text/issues/1";
                (format!(r#"{{{common},"issue_url":"{issue}","body":"#), "}")
            }
            Kind::Commits => {
                let sha = "e".repeat(40);
                (
                    format!(
                        r#"{{"sha":"{sha}","commit":{{"committer":{{"date":{DATE}}},"message":"#
                    ),
                    "}}",
                )
            }
            _ => (format!(r#"{{{common},"name":"#), "}"),
        };
        repo.add_raw(kind, [before.as_bytes(), TEXT, after.as_bytes()].concat());
    }
}
