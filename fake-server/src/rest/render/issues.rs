//! Issues and pulls, with their comments, labels and milestones.

use super::json::{Json, Object, array, object, time};
use super::{Renderer, in_url, node_id};
use crate::store::{association, id_of_name};
use crate::{Comment, Issue, Label, Milestone, Pull, User};

impl Renderer<'_> {
    pub(in crate::rest) fn issue(&self, issue: &Issue) -> impl Json {
        let number = issue.number;
        let essentials = move |o: &mut Object| {
            o.put("id", issue.id);
            o.put("node_id", issue.node_id());
            self.put_shared_fields(o, issue);
            o.put("comments", issue.comments);
            o.put("state_reason", &issue.state_reason);
            o.put("closed_by", self.optional_user(&issue.closed_by));
            o.put("type", issue.issue_type.as_deref().map(issue_type));
            o.put("reactions", self.reactions(issue.reactions, "issues", number));
            o.put("issue_field_values", array(issue.field_values.iter().map(field_value)));
            if let Some((repo, number)) = &issue.parent {
                o.put("parent_issue_url", format!("{}/repos/{repo}/issues/{number}", self.api));
            }
            if let Some(pull) = &issue.pull {
                o.put("draft", pull.draft);
                o.put("pull_request", self.pull_summary(number, pull));
            }
        };
        self.item(&issue.verbatim, essentials, move |o| {
            o.put("repository_url", &self.url);
            let suffixes = [
                ("url", ""),
                ("labels_url", "/labels{/name}"),
                ("comments_url", "/comments"),
                ("events_url", "/events"),
                ("timeline_url", "/timeline"),
            ];
            o.urls(&format!("{}/issues/{number}", self.url), &suffixes);
            o.fixed(concat!(
                r#""sub_issues_summary":{"total":0,"completed":0,"percent_completed":0},"#,
                r#""issue_dependencies_summary":{"blocked_by":0,"total_blocked_by":0,"blocking":0,"#,
                r#""total_blocking":0},"performed_via_github_app":null"#,
            ));
        })
    }

    pub(in crate::rest) fn pull(&self, issue: &Issue) -> impl Json {
        issue.pull.as_ref().map(|pull| {
            let essentials = move |o: &mut Object| {
                o.ids("PR", pull.id);
                self.put_shared_fields(o, issue);
                o.put("draft", pull.draft);
                o.put("merged_at", pull.merged_at.map(time));
                if self.legacy_fields {
                    o.put("merge_commit_sha", &pull.merge_commit_sha);
                }
                o.put("requested_reviewers", self.users(&pull.requested_reviewers));
                o.put(
                    "requested_teams",
                    array(pull.requested_teams.iter().map(|slug| slugged("T", slug))),
                );
                o.put("head", self.branch(&pull.head_ref, &pull.head_sha, !pull.fork_deleted));
                o.put("base", self.branch(&pull.base_ref, &pull.base_sha, true));
                o.put("auto_merge", pull.auto_merge.then(|| self.auto_merge(issue)));
            };
            self.item(&issue.verbatim, essentials, move |o| {
                self.put_pull_links(o, issue.number, pull)
            })
        })
    }

    pub(in crate::rest) fn comment(&self, comment: &Comment) -> impl Json {
        let (id, number) = (comment.id, comment.issue_number);
        let essentials = move |o: &mut Object| {
            o.ids("IC", id);
            o.put(
                "html_url",
                format_args!("{}#issuecomment-{id}", self.web_page(number, comment.on_pull)),
            );
            o.put("issue_url", format_args!("{}/issues/{number}", self.url));
            o.put("user", self.optional_user(&comment.author));
            o.put("author_association", association(&comment.author));
            o.times(comment.created_at, comment.updated_at);
            o.put("body", &comment.body);
            o.put("reactions", self.reactions(comment.reactions, "issues/comments", id));
            o.put(
                "performed_via_github_app",
                comment.app.as_deref().map(|slug| slugged("A", slug)),
            );
        };
        self.item(&comment.verbatim, essentials, move |o| {
            o.put("url", format_args!("{}/issues/comments/{id}", self.url));
        })
    }

    /// What `issues` and `pulls` show alike.
    fn put_shared_fields(&self, o: &mut Object, issue: &Issue) {
        o.put("number", issue.number);
        o.put("html_url", self.web_page(issue.number, issue.pull.is_some()));
        o.put("title", &issue.title);
        o.put("body", &issue.body);
        o.put("state", if issue.closed_at.is_some() { "closed" } else { "open" });
        o.put("locked", issue.lock_reason.is_some());
        o.put("active_lock_reason", &issue.lock_reason);
        o.put("user", self.optional_user(&issue.author));
        o.put("author_association", association(&issue.author));
        o.put("labels", array(issue.labels.iter().map(|name| self.label(name))));
        if self.legacy_fields && !self.slim {
            o.put("assignee", issue.assignees.first().map(|user| self.user(user)));
        }
        o.put("assignees", self.users(&issue.assignees));
        o.put("milestone", issue.milestone.as_ref().map(|milestone| self.milestone(milestone)));
        o.times(issue.created_at, issue.updated_at);
        o.put("closed_at", issue.closed_at.map(time));
    }

    fn put_pull_links(&self, o: &mut Object, number: u64, pull: &Pull) {
        let (url, web_page) = (&self.url, self.web_page(number, true));
        let links = [
            ("self", Some("url"), format!("{url}/pulls/{number}")),
            ("html", None, web_page.clone()),
            ("issue", Some("issue_url"), format!("{url}/issues/{number}")),
            ("comments", Some("comments_url"), format!("{url}/issues/{number}/comments")),
            (
                "review_comments",
                Some("review_comments_url"),
                format!("{url}/pulls/{number}/comments"),
            ),
            (
                "review_comment",
                Some("review_comment_url"),
                format!("{url}/pulls/comments{{/number}}"),
            ),
            ("commits", Some("commits_url"), format!("{url}/pulls/{number}/commits")),
            (
                "statuses",
                Some("statuses_url"),
                format!("{url}/statuses/{}", in_url(&pull.head_sha)),
            ),
        ];
        o.urls(&web_page, &[("diff_url", ".diff"), ("patch_url", ".patch")]);
        for (_, field, href) in &links {
            if let Some(field) = field {
                o.put(field, format_args!("{href}"));
            }
        }
        let by_relation = object(|o| {
            for (relation, _, href) in &links {
                o.put(relation, object(|o| o.put("href", format_args!("{href}"))));
            }
        });
        o.put("_links", by_relation);
    }

    fn web_page(&self, number: u64, is_pull: bool) -> String {
        format!("{}/{}/{number}", self.html_url, if is_pull { "pull" } else { "issues" })
    }

    fn pull_summary(&self, number: u64, pull: &Pull) -> impl Json {
        object(move |o| {
            o.put("url", format_args!("{}/pulls/{number}", self.url));
            let suffixes = [("html_url", ""), ("diff_url", ".diff"), ("patch_url", ".patch")];
            o.urls(&self.web_page(number, true), &suffixes);
            o.put("merged_at", pull.merged_at.map(time));
        })
    }

    fn branch(&self, name: &str, sha: &str, has_repo: bool) -> impl Json {
        object(move |o| {
            let owner = has_repo.then(|| self.repo.owner_account());
            o.put("label", owner.as_ref().map(|owner| format!("{}:{name}", owner.login)));
            o.put("ref", name);
            o.put("sha", sha);
            o.put("user", self.optional_user(&owner));
            o.put("repo", has_repo.then(|| self.repository()));
        })
    }

    fn auto_merge(&self, issue: &Issue) -> impl Json {
        object(|o| {
            o.put("enabled_by", self.optional_user(&issue.author));
            o.fixed(r#""merge_method":"squash","commit_title":null,"commit_message":null"#);
        })
    }

    fn label(&self, name: &str) -> impl Json {
        object(move |o| {
            o.put("name", name);
            if !self.slim {
                self.put_label_identity(o, &self.repo.label(name));
                o.fixed(r#""description":null"#);
            }
        })
    }

    pub(in crate::rest) fn listed_label(&self, label: &Label) -> impl Json {
        object(|o| {
            o.put("name", &label.name);
            self.put_label_identity(o, label);
            o.put("description", &label.description);
            o.put("archived_at", label.archived_at.map(time));
            o.fixed(r#""archived_by":null"#);
        })
    }

    fn put_label_identity(&self, o: &mut Object, label: &Label) {
        o.ids("LA", label.id);
        o.put("url", format_args!("{}/labels/{}", self.url, in_url(&label.name)));
        o.put("color", label.color);
        o.put("default", false);
    }

    fn milestone(&self, milestone: &Milestone) -> impl Json {
        object(|o| {
            self.put_milestone(o, milestone, self.slim);
            if !self.slim {
                o.fixed(r#""description":null,"state":"open","due_on":null,"closed_at":null"#);
            }
        })
    }

    pub(in crate::rest) fn listed_milestone(&self, milestone: &Milestone) -> impl Json {
        let count = |closed| self.repo.items_of(milestone.number, closed).count();
        let closed_at = milestone.closed_at;
        object(move |o| {
            self.put_milestone(o, milestone, false);
            o.put("description", milestone.description());
            o.put("state", if closed_at.is_some() { "closed" } else { "open" });
            o.put("open_issues", count(false));
            o.put("closed_issues", count(true));
            o.put("due_on", closed_at.map(time));
            o.put("closed_at", closed_at.map(time));
        })
    }

    fn put_milestone(&self, o: &mut Object, milestone: &Milestone, slim: bool) {
        o.put("number", milestone.number);
        o.put("title", &milestone.title);
        if !slim {
            o.ids("MI", milestone.id);
            let url = format!("{}/milestones/{}", self.url, milestone.number);
            o.urls(&url, &[("url", ""), ("labels_url", "/labels")]);
            o.put("html_url", format_args!("{}/milestone/{}", self.html_url, milestone.number));
            o.put("creator", self.user(&User::numbered(0)));
            o.times(self.repo.created_at, milestone.updated_at.unwrap_or(self.repo.created_at));
        }
    }

    pub(super) fn reactions(&self, count: u64, list: &str, key: u64) -> impl Json {
        object(move |o| {
            o.put("total_count", count);
            if !self.slim {
                o.put("url", format_args!("{}/{list}/{key}/reactions", self.url));
                o.put("+1", count);
                o.fixed(
                    r#""-1":0,"laugh":0,"hooray":0,"confused":0,"heart":0,"rocket":0,"eyes":0"#,
                );
            }
        })
    }
}

pub(super) fn issue_type(name: &str) -> impl Json {
    object(move |o| {
        o.ids("IT", id_of_name(name));
        o.put("name", name);
        o.fixed(r#""description":null,"color":"red","is_enabled":true"#);
    })
}

fn field_value((name, value): &(String, String)) -> impl Json {
    object(move |o| {
        o.put("issue_field_id", id_of_name(name));
        o.put("node_id", node_id("IFT", id_of_name(name)));
        o.put("data_type", "text");
        o.put("value", value);
    })
}

/// A team or an App.
pub(super) fn slugged(node_prefix: &str, slug: &str) -> impl Json {
    object(move |o| {
        o.ids(node_prefix, id_of_name(slug));
        o.put("slug", slug);
        o.put("name", slug);
    })
}
