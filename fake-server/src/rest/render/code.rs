//! Commits, releases and workflow runs.

use super::json::{Json, Object, array, empty_array, object, raw_or, time};
use super::{Renderer, in_url, node_id};
use crate::{Account, Asset, Commit, Release, Run, Signature, User};

impl Renderer<'_> {
    pub(in crate::rest) fn commit(&self, commit: &Commit) -> impl Json {
        let essentials = move |o: &mut Object| {
            self.put_commit_reference(o, &commit.sha);
            o.put("node_id", format!("C_kwDO{}", commit.sha));
            o.put("commit", self.git_commit(commit));
            o.put("author", self.account(&commit.author.account));
            o.put("committer", self.account(&commit.committer.account));
            let parents =
                commit.parents.iter().map(|sha| object(|o| self.put_commit_reference(o, sha)));
            o.put("parents", array(parents));
        };
        self.item(&commit.verbatim, essentials, move |o| {
            o.put("comments_url", format!("{}/commits/{}/comments", self.url, commit.sha));
        })
    }

    pub(in crate::rest) fn release(&self, release: &Release) -> impl Json {
        let essentials = move |o: &mut Object| {
            o.ids("RE", release.id);
            o.put(
                "html_url",
                format_args!("{}/releases/tag/{}", self.html_url, in_url(&release.tag_name)),
            );
            o.put("author", self.optional_user(&release.author));
            o.put("tag_name", &release.tag_name);
            o.put("target_commitish", &release.target_commitish);
            o.put("name", &release.name);
            o.put("body", &release.body);
            o.put("draft", release.published_at.is_none());
            o.put("prerelease", release.prerelease);
            o.put("created_at", time(release.created_at));
            o.put("updated_at", release.updated_at.map(time));
            o.put("published_at", release.published_at.map(time));
        };
        self.item(&release.verbatim, essentials, move |o| {
            let suffixes =
                [("url", ""), ("assets_url", "/assets"), ("upload_url", "/assets{?name,label}")];
            o.urls(&format!("{}/releases/{}", self.url, release.id), &suffixes);
            o.put(
                "tarball_url",
                format_args!("{}/tarball/{}", self.url, in_url(&release.tag_name)),
            );
            o.put(
                "zipball_url",
                format_args!("{}/zipball/{}", self.url, in_url(&release.tag_name)),
            );
            o.put("immutable", false);
            o.put("assets", array(release.assets.iter().map(|it| self.asset(release, it))));
        })
    }

    fn asset(&self, release: &Release, asset: &Asset) -> impl Json {
        object(|o| {
            let (tag, name) = (in_url(&release.tag_name), in_url(&asset.name));
            o.ids("RA", asset.id);
            o.put("url", format_args!("{}/releases/assets/{}", self.url, asset.id));
            o.put("name", &asset.name);
            o.put("uploader", self.user(&User::numbered(1)));
            o.put("digest", format!("sha256:{:064x}", asset.id));
            o.put("download_count", asset.download_count);
            o.times(asset.created_at, asset.updated_at);
            let download = format!("{}/releases/download/{tag}/{name}", self.html_url);
            o.put("browser_download_url", download);
            o.fixed(
                r#""label":"","state":"uploaded","content_type":"application/zip","size":4096"#,
            );
        })
    }

    pub(in crate::rest) fn run(&self, run: &Run) -> impl Json {
        let essentials = move |o: &mut Object| {
            o.ids("WFR", run.id);
            o.put("html_url", format_args!("{}/actions/runs/{}", self.html_url, run.id));
            o.put("name", &run.name);
            o.put("display_title", &run.display_title);
            o.put("path", &run.workflow_path);
            o.put("workflow_id", run.workflow_id);
            o.put("check_suite_id", run.check_suite_id);
            o.put("run_number", run.run_number);
            o.put("run_attempt", run.run_attempt);
            o.put("event", &run.event);
            o.put("status", &run.status);
            o.put("conclusion", &run.conclusion);
            o.put("head_branch", &run.head_branch);
            o.put("head_sha", &run.head_sha);
            o.put("head_commit", run.head_commit.as_deref().map(head_commit));
            o.put(
                "pull_requests",
                array(run.pull_numbers.iter().map(|number| self.pull_reference(*number))),
            );
            o.put("actor", self.optional_user(&run.actor));
            o.put("triggering_actor", self.optional_user(&run.triggering_actor));
            o.times(run.created_at, run.updated_at);
            o.put("run_started_at", time(run.run_started_at));
        };
        self.item(&run.verbatim, essentials, move |o| {
            let url = format!("{}/actions/runs/{}", self.url, run.id);
            let suffixes = [
                ("url", ""),
                ("jobs_url", "/jobs"),
                ("logs_url", "/logs"),
                ("artifacts_url", "/artifacts"),
                ("cancel_url", "/cancel"),
                ("rerun_url", "/rerun"),
            ];
            o.urls(&url, &suffixes);
            let previous =
                (run.run_attempt > 1).then(|| format!("{url}/attempts/{}", run.run_attempt - 1));
            o.put("previous_attempt_url", previous);
            o.put("check_suite_node_id", node_id("CS", run.check_suite_id));
            o.put(
                "check_suite_url",
                format_args!("{}/check-suites/{}", self.url, run.check_suite_id),
            );
            o.put(
                "workflow_url",
                format_args!("{}/actions/workflows/{}", self.url, run.workflow_id),
            );
            o.put("referenced_workflows", empty_array());
            o.put("repository", self.short_repository());
            o.put("head_repository", self.short_repository());
        })
    }

    fn put_commit_reference(&self, o: &mut Object, sha: &str) {
        o.put("sha", sha);
        o.put("html_url", format!("{}/commit/{sha}", self.html_url));
        if !self.slim {
            o.put("url", format!("{}/commits/{sha}", self.url));
        }
    }

    fn git_commit(&self, commit: &Commit) -> impl Json {
        object(|o| {
            o.put("author", dated_identity(&commit.author));
            o.put("committer", dated_identity(&commit.committer));
            o.put("message", &commit.message);
            o.put("verification", verification(commit));
            if !self.slim {
                let tree = tree_sha(commit);
                let url = format!("{}/git/trees/{tree}", self.url);
                let tree = object(|o| {
                    o.put("sha", tree);
                    o.put("url", url);
                });
                o.put("tree", tree);
                o.put("url", format!("{}/git/commits/{}", self.url, commit.sha));
                o.fixed(r#""comment_count":0"#);
            }
        })
    }

    fn account(&self, account: &Account) -> impl Json {
        let user = if let Account::Linked(user) = account { Some(self.user(user)) } else { None };
        raw_or(matches!(account, Account::Blank).then_some(b"{}"), user)
    }

    fn pull_reference(&self, number: u64) -> impl Json {
        object(move |o| {
            o.put("id", self.repo.issue(number).and_then(|issue| Some(issue.pull.as_ref()?.id)));
            o.put("number", number);
            o.put("url", format_args!("{}/pulls/{number}", self.url));
        })
    }
}

fn head_commit(commit: &Commit) -> impl Json {
    object(|o| {
        o.put("id", &commit.sha);
        o.put("tree_id", tree_sha(commit));
        o.put("message", &commit.message);
        o.put("timestamp", time(commit.committer.date));
        o.put("author", object(|o| put_identity(o, &commit.author)));
        o.put("committer", object(|o| put_identity(o, &commit.committer)));
    })
}

fn dated_identity(signature: &Signature) -> impl Json {
    object(|o| {
        put_identity(o, signature);
        o.put("date", time(signature.date));
    })
}

fn put_identity(o: &mut Object, signature: &Signature) {
    o.put("name", &signature.name);
    o.put("email", &signature.email);
}

fn verification(commit: &Commit) -> impl Json {
    object(move |o| {
        o.put("verified", commit.verified);
        let usual = if commit.verified { "valid" } else { "unsigned" };
        o.put("reason", commit.signature_flaw.unwrap_or(usual).to_lowercase());
        o.fixed(r#""signature":null,"payload":null,"verified_at":null"#);
    })
}

/// The store has no trees; this only has to look like a sha and differ from the commit's.
fn tree_sha(commit: &Commit) -> String {
    commit.sha.chars().rev().collect()
}
