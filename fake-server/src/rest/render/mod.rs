//! Rows as REST shows them. This file has the parts that several kinds embed.

mod actions;
mod activity;
mod alerts;
mod code;
mod events;
mod issues;
mod json;
mod people;

use std::cell::OnceCell;

pub(super) use json::{Json, array, empty_array, object, raw, time, to_bytes};
use json::{Object, raw_or};
pub(super) use people::{collaborator, owner, team};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};

use crate::store::node_id;
use crate::{Reply, Repo, User, Verbatim, WEB};

const USER_URLS: &[(&str, &str)] = &[
    ("url", ""),
    ("followers_url", "/followers"),
    ("following_url", "/following{/other_user}"),
    ("gists_url", "/gists{/gist_id}"),
    ("starred_url", "/starred{/owner}{/repo}"),
    ("subscriptions_url", "/subscriptions"),
    ("organizations_url", "/orgs"),
    ("repos_url", "/repos"),
    ("events_url", "/events{/privacy}"),
    ("received_events_url", "/received_events"),
];

const REPO_URLS: &[(&str, &str)] = &[
    ("url", ""),
    ("forks_url", "/forks"),
    ("keys_url", "/keys{/key_id}"),
    ("collaborators_url", "/collaborators{/collaborator}"),
    ("teams_url", "/teams"),
    ("hooks_url", "/hooks"),
    ("issue_events_url", "/issues/events{/number}"),
    ("events_url", "/events"),
    ("assignees_url", "/assignees{/user}"),
    ("branches_url", "/branches{/branch}"),
    ("tags_url", "/tags"),
    ("blobs_url", "/git/blobs{/sha}"),
    ("git_tags_url", "/git/tags{/sha}"),
    ("git_refs_url", "/git/refs{/sha}"),
    ("trees_url", "/git/trees{/sha}"),
    ("statuses_url", "/statuses/{sha}"),
    ("languages_url", "/languages"),
    ("stargazers_url", "/stargazers"),
    ("contributors_url", "/contributors"),
    ("subscribers_url", "/subscribers"),
    ("subscription_url", "/subscription"),
    ("commits_url", "/commits{/sha}"),
    ("git_commits_url", "/git/commits{/sha}"),
    ("comments_url", "/comments{/number}"),
    ("issue_comment_url", "/issues/comments{/number}"),
    ("contents_url", "/contents/{+path}"),
    ("compare_url", "/compare/{base}...{head}"),
    ("merges_url", "/merges"),
    ("archive_url", "/{archive_format}{/ref}"),
    ("downloads_url", "/downloads"),
    ("issues_url", "/issues{/number}"),
    ("pulls_url", "/pulls{/number}"),
    ("milestones_url", "/milestones{/number}"),
    ("notifications_url", "/notifications{?since,all,participating}"),
    ("labels_url", "/labels{/name}"),
    ("releases_url", "/releases{/id}"),
    ("deployments_url", "/deployments"),
];

pub(super) fn reply(body: impl Json) -> Reply {
    Reply::json(200, to_bytes(body))
}

pub(super) fn verbatim(item: &serde_json::value::RawValue) -> impl Json {
    raw(item.get().as_bytes())
}

/// Renders the rows of one page.
pub(super) struct Renderer<'a> {
    api: &'a str,
    repo: &'a Repo,
    /// The repository's URL in the API.
    url: String,
    /// The repository's URL on the web.
    html_url: String,
    slim: bool,
    legacy_fields: bool,
    /// Each pull and each run embeds its repository twice, so these are written once a page.
    repository: OnceCell<Vec<u8>>,
    short_repository: OnceCell<Vec<u8>>,
}

impl<'a> Renderer<'a> {
    pub(super) fn new(api: &'a str, repo: &'a Repo, slim: bool, legacy_fields: bool) -> Self {
        Self {
            api,
            repo,
            url: format!("{api}/repos/{}", repo.full_name()),
            html_url: format!("{WEB}/{}", repo.full_name()),
            slim,
            legacy_fields,
            repository: OnceCell::new(),
            short_repository: OnceCell::new(),
        }
    }

    pub(super) fn repository(&self) -> impl Json {
        raw(self.repository.get_or_init(|| to_bytes(object(|o| self.put_repository(o)))))
    }

    /// For a list of repositories, which has a renderer for each.
    pub(super) fn into_repository(self) -> impl Json {
        object(move |o| self.put_repository(o))
    }

    fn put_repository(&self, o: &mut Object) {
        self.put_repository_identity(o);
        self.put_repository_details(o);
    }

    fn short_repository(&self) -> impl Json {
        raw(self
            .short_repository
            .get_or_init(|| to_bytes(object(|o| self.put_repository_identity(o)))))
    }

    fn put_repository_identity(&self, o: &mut Object) {
        let repo = self.repo;
        o.ids("R", repo.id);
        o.put("name", &repo.name);
        o.put("full_name", repo.full_name());
        o.put("private", repo.private);
        o.put("owner", self.user(&repo.owner_account()));
        o.put("fork", repo.settings.fork);
        if !self.slim {
            o.put("html_url", &self.html_url);
            o.put("description", &repo.settings.description);
            o.urls(&self.url, REPO_URLS);
        }
    }

    fn put_repository_details(&self, o: &mut Object) {
        let (repo, settings) = (self.repo, &self.repo.settings);
        o.put("default_branch", &repo.default_branch);
        o.times(repo.created_at, repo.updated_at());
        o.put("pushed_at", repo.pushed_at.map(time));
        o.put("stargazers_count", repo.stars);
        o.put("archived", settings.archived);
        o.put("disabled", settings.disabled);
        o.put("has_issues", settings.has_issues);
        o.put("has_discussions", settings.has_discussions);
        o.put("has_pull_requests", settings.has_pull_requests);

        if self.slim {
            return;
        }
        o.put("git_url", format_args!("git://github.com/{}.git", repo.full_name()));
        o.put("ssh_url", format_args!("git@github.com:{}.git", repo.full_name()));
        o.urls(&self.html_url, &[("clone_url", ".git"), ("svn_url", "")]);
        o.put("visibility", repo.visibility());
        o.put("watchers_count", repo.stars);
        o.put("watchers", repo.stars);
        o.put("homepage", &settings.homepage);
        o.put("size", settings.size_kb);
        o.put("language", &settings.language);
        o.put("has_projects", settings.has_projects);
        o.put("has_wiki", settings.has_wiki);
        o.put("has_pages", settings.has_pages);
        o.put("is_template", settings.is_template);
        o.put("web_commit_signoff_required", settings.web_commit_signoff_required);
        o.put("forks_count", settings.forks_count);
        o.put("open_issues_count", settings.open_issues_count);
        o.put("forks", settings.forks_count);
        o.put("open_issues", settings.open_issues_count);
        o.put("license", settings.license.as_deref().map(license));
        o.put("topics", array(&settings.topics));
        o.fixed(r#""mirror_url":null,"allow_forking":true"#);
        if self.legacy_fields {
            o.put("has_downloads", true);
        }
    }

    fn user(&self, account: &User) -> impl Json {
        user(self.api, account, self.slim)
    }

    fn optional_user(&self, user: &Option<User>) -> impl Json {
        user.as_ref().map(|user| self.user(user))
    }

    fn users(&self, users: &[User]) -> impl Json {
        array(users.iter().map(|user| self.user(user)))
    }

    /// A row: its verbatim JSON if it has one, or else `essentials` and, unless slim, `bulk`.
    fn item(
        &self,
        verbatim: &Option<Verbatim>,
        essentials: impl FnOnce(&mut Object),
        bulk: impl FnOnce(&mut Object),
    ) -> impl Json {
        let rendered = object(|o| {
            essentials(o);
            if !self.slim {
                bulk(o);
                // GitHub adds fields without notice. These reuse real names, to trap a careless parser.
                o.fixed(r#""added_later":{"id":-1,"updated_at":"never","user":[null,1.5e3,{"login":"}\""}]}"#);
            }
        });
        raw_or(verbatim.as_ref().map(|it| &it.json[..]), rendered)
    }
}

pub(super) fn user(api: &str, user: &User, slim: bool) -> impl Json {
    object(move |o| put_user(o, api, user, slim))
}

fn put_user(o: &mut Object, api: &str, user: &User, slim: bool) {
    o.put("login", &user.login);
    o.put("id", user.id);
    o.put("type", user.account_type);
    if !slim {
        let login = in_url(&user.login);
        o.put("node_id", user.node_id());
        o.put(
            "avatar_url",
            format_args!("https://avatars.githubusercontent.com/u/{}?v=4", user.id),
        );
        o.put("html_url", format_args!("{WEB}/{login}"));
        o.urls(&format!("{api}/users/{login}"), USER_URLS);
        o.fixed(r#""gravatar_id":"","user_view_type":"public","site_admin":false"#);
    }
}

fn license(spdx_id: &str) -> impl Json {
    object(move |o| {
        o.put("key", spdx_id.to_lowercase());
        o.put("name", format!("{spdx_id} License"));
        o.put("spdx_id", spdx_id);
        o.put("node_id", format!("L_{spdx_id}"));
        o.fixed(r#""url":null"#);
    })
}

fn in_url(text: &str) -> PercentEncode<'_> {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(text, RESERVED)
}
