//! What a repository says about itself.

use crate::{RepoMut, Scanner, Time};

#[derive(Clone, Debug)]
pub struct Settings {
    /// No caller sees it: it is in no list, and is not found.
    pub hidden: bool,
    /// Taken down: REST lists it but answers 451, and GraphQL answers `FORBIDDEN`.
    pub blocked: bool,
    /// Listed, but its contents are refused with 403 or `FORBIDDEN`.
    pub disabled: bool,
    /// If not, `issues` is 410 in REST and empty in GraphQL.
    pub has_issues: bool,
    /// If not, `pulls` and what is under it are 404 in REST, and empty in GraphQL.
    pub has_pull_requests: bool,
    /// These refuse their list of alerts.
    pub scanners_off: Vec<Scanner>,
    /// Every caller has read access alone: too little for alerts, collaborators, stargazers and traffic.
    pub is_read_only: bool,
    pub fork: bool,
    /// Dependabot's alerts are then a 403.
    pub archived: bool,
    /// Shown while it is archived, with its creation for `None`.
    pub archived_at: Option<Time>,
    /// Its visibility is `internal`, provided that it is private.
    pub internal: bool,
    /// Logins that have it among their repositories without owning it.
    pub collaborators: Vec<String>,
    pub is_template: bool,
    pub description: Option<String>,
    pub homepage: Option<String>,
    pub language: Option<String>,
    /// An SPDX id.
    pub license: Option<String>,
    pub topics: Vec<String>,
    pub size_kb: u64,
    pub forks_count: u64,
    pub open_issues_count: u64,
    pub has_projects: bool,
    pub has_wiki: bool,
    pub has_pages: bool,
    pub has_discussions: bool,
    pub web_commit_signoff_required: bool,
    /// `None` if nothing has changed since it was created.
    pub updated_at: Option<Time>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            hidden: false,
            blocked: false,
            disabled: false,
            has_issues: true,
            has_pull_requests: true,
            scanners_off: Vec::new(),
            is_read_only: false,
            fork: false,
            archived: false,
            archived_at: None,
            internal: false,
            collaborators: Vec::new(),
            is_template: false,
            description: Some("A repository that exists only on a fake server".into()),
            homepage: None,
            language: Some("Rust".into()),
            license: Some("MIT".into()),
            topics: vec!["data".into(), "testing".into()],
            size_kb: 2048,
            forks_count: 0,
            open_issues_count: 0,
            has_projects: true,
            has_wiki: true,
            has_pages: false,
            has_discussions: false,
            web_commit_signoff_required: false,
            updated_at: None,
        }
    }
}

impl RepoMut<'_> {
    /// Also moves the repository's `updated_at`.
    pub fn set_archived(&mut self, archived: bool) {
        let (now, settings) = (Some(self.now), &mut self.settings);
        (settings.archived, settings.archived_at, settings.updated_at) = (archived, now, now);
    }
}
