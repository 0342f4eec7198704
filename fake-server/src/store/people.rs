//! Teams.

use super::{RepoMut, User};

#[derive(Clone, Debug)]
pub struct Team {
    /// It gives the team its id, which is the same in every repository.
    pub slug: String,
    pub name: String,
    pub description: Option<String>,
    pub is_secret: bool,
    /// On a repository: `pull`, `triage`, `push`, `maintain` or `admin`.
    pub permission: &'static str,
    /// The parent's slug.
    pub parent: Option<String>,
}

impl Team {
    pub(crate) fn new(slug: &str) -> Self {
        Self {
            slug: slug.into(),
            name: slug.into(),
            description: Some(format!("team {slug} v1")),
            is_secret: false,
            permission: "pull",
            parent: None,
        }
    }

    pub(crate) fn account(&self) -> User {
        User::of_type("Team", &self.slug)
    }
}

impl RepoMut<'_> {
    pub fn add_team(&mut self, slug: &str, adjust: impl FnOnce(&mut Team)) {
        let mut team = Team::new(slug);
        adjust(&mut team);
        self.teams.push(team);
    }
}
