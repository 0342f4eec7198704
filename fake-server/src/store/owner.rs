//! Organisations and users, and what they hold besides repositories.

use std::ops::{Deref, DerefMut};

use super::{ProjectField, ProjectItem, Team, User, id_of_name, node_id};
use crate::{Lists, Time};

#[derive(Debug, Default)]
pub struct Owner {
    pub(crate) account: User,
    pub created_at: Time,
    /// No token is authorised for its single sign-on. Its private repositories are refused, and
    /// lists that lack them say so in `x-github-sso`.
    pub saml_protected: bool,
    /// No user is its owner or security manager, so its lists of alerts answer 403, or 404.
    pub alerts_refusal: Option<u16>,
    /// Those lists keep the alerts of a repository that is archived or has the scanner off.
    pub lists_alerts_when_off: bool,
    pub members: Vec<Member>,
    pub teams: Vec<Team>,
    pub projects: Vec<Project>,
    pub lists: Lists,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub user: User,
    /// `MEMBER` or `ADMIN`.
    pub role: &'static str,
    pub name: Option<String>,
    pub company: Option<String>,
    pub location: Option<String>,
    /// A hidden address shows as an empty one.
    pub email: Option<String>,
    pub created_at: Time,
    pub updated_at: Time,
}

#[derive(Clone, Debug)]
pub struct Project {
    pub id: u64,
    pub number: u64,
    pub title: String,
    pub description: Option<String>,
    pub public: bool,
    pub creator: Option<User>,
    pub created_at: Time,
    pub updated_at: Time,
    pub closed_at: Option<Time>,
    pub fields: Vec<ProjectField>,
    /// In the order of their positions.
    pub items: Vec<ProjectItem>,
}

impl Project {
    pub fn node_id(&self) -> String {
        node_id("PVT", self.id)
    }
}

impl Owner {
    pub(super) fn new(account: User, now: Time) -> Self {
        Self { account, created_at: now, ..Self::default() }
    }

    pub fn account(&self) -> &User {
        &self.account
    }

    pub fn is_organization(&self) -> bool {
        self.account.account_type == "Organization"
    }

    pub(crate) fn member(&self, login: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.user.login.eq_ignore_ascii_case(login))
    }
}

/// An owner, and the time at which rows are added to it. Change or remove them in its lists.
#[derive(Debug)]
pub struct OwnerMut<'a> {
    pub(crate) owner: &'a mut Owner,
    pub(crate) now: Time,
}

impl Deref for OwnerMut<'_> {
    type Target = Owner;

    fn deref(&self) -> &Owner {
        self.owner
    }
}

impl DerefMut for OwnerMut<'_> {
    fn deref_mut(&mut self) -> &mut Owner {
        self.owner
    }
}

impl OwnerMut<'_> {
    pub fn add_member(&mut self, login: &str, adjust: impl FnOnce(&mut Member)) {
        let mut member = Member {
            user: User::named(login),
            role: "MEMBER",
            name: Some(format!("{login} v1")),
            company: None,
            location: None,
            email: Some(format!("{login}@example.com")),
            created_at: self.now,
            updated_at: self.now,
        };
        adjust(&mut member);
        self.members.push(member);
    }

    /// Returns the number.
    pub fn add_project(&mut self, adjust: impl FnOnce(&mut Project)) -> u64 {
        let number = self.projects.iter().map(|it| it.number).max().unwrap_or(0) + 1;
        let mut project = Project {
            id: id_of_name(&format!("{}/projects/{number}", self.account.login)),
            number,
            title: format!("project {number} v1"),
            description: None,
            public: false,
            creator: Some(User::numbered(number)),
            created_at: self.now,
            updated_at: self.now,
            closed_at: None,
            fields: Vec::new(),
            items: Vec::new(),
        };
        adjust(&mut project);
        let number = project.number;
        self.projects.push(project);
        number
    }
}
