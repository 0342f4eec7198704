//! Reviews, their comments, and deployments.

use super::Renderer;
use super::json::{Json, Object, object, time};
use crate::store::association;
use crate::{Deployment, Review, ReviewComment};

impl Renderer<'_> {
    pub(in crate::rest) fn review(&self, number: u64, review: &Review) -> impl Json {
        let id = review.id;
        let web_page = move || format!("{}/pull/{number}#pullrequestreview-{id}", self.html_url);
        let pull = move || format!("{}/pulls/{number}", self.url);
        let essentials = move |o: &mut Object| {
            o.ids("PRR", id);
            o.put("user", self.optional_user(&review.author));
            o.put("author_association", association(&review.author));
            o.put("body", &review.body);
            o.put("state", review.state);
            o.put("html_url", web_page());
            o.put("pull_request_url", pull());
            o.put("commit_id", &review.commit_sha);
            if let Some(submitted_at) = review.submitted_at {
                o.put("submitted_at", time(submitted_at));
            }
        };
        self.item(&None, essentials, move |o| {
            put_links(o, [("html", web_page()), ("pull_request", pull())]);
        })
    }

    pub(in crate::rest) fn review_comment(&self, comment: &ReviewComment) -> impl Json {
        let (id, number) = (comment.id, comment.pull_number);
        let web_page = move || format!("{}/pull/{number}#discussion_r{id}", self.html_url);
        let essentials = move |o: &mut Object| {
            o.ids("PRRC", id);
            o.put("pull_request_review_id", comment.review_id);
            if let Some(parent) = comment.in_reply_to_id {
                o.put("in_reply_to_id", parent);
            }
            o.put("pull_request_url", format_args!("{}/pulls/{number}", self.url));
            o.put("html_url", web_page());
            o.put("user", self.optional_user(&comment.author));
            o.put("author_association", association(&comment.author));
            o.put("body", &comment.body);
            o.put("path", &comment.path);
            o.put("subject_type", if comment.original_line.is_some() { "line" } else { "file" });
            o.put("side", "RIGHT");
            o.put("start_side", comment.original_start_line.map(|_| "RIGHT"));
            o.put("line", comment.line);
            o.put("start_line", comment.start_line);
            o.put("original_line", comment.original_line);
            o.put("original_start_line", comment.original_start_line);
            o.put("commit_id", &comment.commit_sha);
            o.put("original_commit_id", &comment.original_commit_sha);
            o.put("diff_hunk", &comment.diff_hunk);
            o.put("reactions", self.reactions(comment.reactions, "pulls/comments", id));
            o.times(comment.created_at, comment.updated_at);
        };
        self.item(&None, essentials, move |o| {
            let url = format!("{}/pulls/comments/{id}", self.url);
            o.put("url", &url);
            o.put("position", comment.line);
            o.put("original_position", comment.original_line);
            let pull = format!("{}/pulls/{number}", self.url);
            put_links(o, [("self", url), ("html", web_page()), ("pull_request", pull)]);
        })
    }

    pub(in crate::rest) fn deployment(&self, deployment: &Deployment) -> impl Json {
        let essentials = move |o: &mut Object| {
            o.ids("DE", deployment.id);
            o.put("sha", &deployment.sha);
            o.put("ref", &deployment.git_ref);
            o.put("task", &deployment.task);
            o.put("payload", &deployment.payload);
            o.put("environment", &deployment.environment);
            o.put("original_environment", &deployment.original_environment);
            o.put("production_environment", deployment.production_environment);
            o.put("transient_environment", deployment.transient_environment);
            o.put("description", &deployment.description);
            o.put("creator", self.optional_user(&deployment.creator));
            o.times(deployment.created_at, deployment.updated_at);
        };
        self.item(&None, essentials, move |o| {
            let url = format!("{}/deployments/{}", self.url, deployment.id);
            o.urls(&url, &[("url", ""), ("statuses_url", "/statuses")]);
            o.put("repository_url", &self.url);
            o.fixed(r#""performed_via_github_app":null"#);
        })
    }
}

fn put_links<const N: usize>(o: &mut Object, links: [(&str, String); N]) {
    let by_relation = object(|o| {
        for (relation, href) in links {
            o.put(relation, object(|o| o.put("href", href)));
        }
    });
    o.put("_links", by_relation);
}
