//! Commits, refs and releases.

use serde_json::json;

use super::{Entry, Kind, Paging, Row};
use crate::data::AWKWARD_TEXT;
use crate::{Account, Asset, Commit, DAY, FIXTURE_START, RepoMut, WEB, node_id};

const YEAR_2050: i64 = 2_524_608_000;
const YEAR_2120: i64 = 4_733_510_400;

kinds!(
    Commits("commits") = Entry::of_repo(
        |repo| repo
            .log(&repo.default_branch)
            .iter()
            .map(|it| dated_by(it, &it.sha, &it.message))
            .collect(),
        |it| _ = it.add_commit(&it.default_branch.clone(), |_| {}),
    ),
    Branches("branches") = Entry::of_repo(
        |repo| (repo.graph.branches.current.iter())
            .map(|(name, tip)| dated_by(tip, name, &tip.sha))
            .collect(),
        |it| it.named("branch", |it, name| it.add_commit(&name, |_| {})),
    ),
    Tags("tags") = Entry::of_repo(
        |repo| repo.inventory.tags.iter().map(|(name, it)| Row::named(name, &it.sha)).collect(),
        |it| it.named("tag", |it, name| it
            .under(RepoMut::a_commit, |it, sha| it.set_tag(&name, &sha))),
    ),
    Releases("releases") = Entry::of_repo(
        |repo| repo.releases.map(|it| Row::new(
            it.id,
            it.created_at,
            it.updated_at.unwrap_or(it.created_at),
            &it.name
        )),
        |it| _ = it.add_release(|_| {}),
    ),
    Assets("releases/assets") = Entry::of_repo(
        |repo| repo.releases.flat_map(|it| it.assets.iter().map(|it| Row::plain(it.id, &it.name))),
        |it| it.named("asset", add_asset),
    ),
    CommitComments("commits/comments") = Entry::stored("/id", "/body", |new| json!({
        "id": new.id, "node_id": node_id("CC", new.id), "commit_id": "a".repeat(40),
        "user": new.account(), "author_association": "MEMBER", "body": new.name,
        "path": "src/lib.rs", "line": 2, "reactions": { "total_count": 1 },
        "html_url": format!("{WEB}/{}/commit/aaaaaaa#commitcomment-{}", new.holder, new.id),
        "created_at": new.now, "updated_at": new.now,
    }))
    .served("metadata", Paging::Numbered)
    .at("comments"),
);

fn dated_by(commit: &Commit, key: &str, marker: &String) -> Row {
    Row::new(0, commit.author.date, commit.committer.date, marker).keyed(key)
}

fn add_asset(repo: &mut RepoMut, name: String) {
    let release = repo.releases.last_key().unwrap_or_else(|| repo.add_release(|_| {}));
    let (id, now) = (repo.next_id(), repo.now);
    let asset = Asset { id, name, download_count: 3, created_at: now, updated_at: now };
    repo.edit_release(release, |release| release.assets.push(asset));
}

impl RepoMut<'_> {
    pub(super) fn a_commit(&mut self) -> String {
        let branch = self.default_branch.clone();
        let tip = self.graph.find(&branch).map(|tip| tip.sha.clone());
        tip.unwrap_or_else(|| self.add_commit(&branch, |_| {}))
    }
}

pub(crate) fn sample_commits(repo: &mut RepoMut) {
    repo.set_branch("topic", "main");
    repo.add_commit("topic", |commit| commit.set_date(0));
    repo.add_commit("main", |commit| {
        (commit.author.account, commit.committer.account) = (Account::Unlinked, Account::Blank);
        commit.message = AWKWARD_TEXT.into();
    });
    repo.add_commit("main", |commit| commit.set_date(YEAR_2050));
    repo.add_commit("main", |commit| commit.set_date(YEAR_2120));
    for (digit, identity) in [
        (
            "a",
            r#"{"name":"user1","email":"user1@example.com","date":"2026-01-05T05:30:00.250+05:30"}"#,
        ),
        (
            "b",
            r#"{"name":"user2","email":"user2@example.com","date":"2026-01-05T00:00:00+051800"}"#,
        ),
        ("c", "{}"),
        ("d", "null"),
    ] {
        let sha = digit.repeat(40);
        let git =
            format!(r#"{{"author":{identity},"committer":{identity},"message":"odd identity"}}"#);
        repo.add_raw(
            Kind::Commits,
            format!(r#"{{"sha":"{sha}","commit":{git},"author":{{}},"committer":null}}"#),
        );
    }
    repo.merge("main", "topic");
}

pub(crate) fn sample_releases(repo: &mut RepoMut) {
    repo.add_release(|release| release.prerelease = true);
    repo.add_release(|release| release.created_at = FIXTURE_START - 400 * DAY);
    repo.add_release(|release| release.published_at = None);
    repo.add_release(|release| {
        (release.name, release.body, release.author, release.updated_at) = (None, None, None, None);
    });
}
