//! Teams and stars.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Owner, OwnerMut, RepoMut, User};
use crate::Time;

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
    /// In an organisation: its own members, each `MAINTAINER` or `MEMBER`.
    pub members: Vec<(User, &'static str)>,
}

#[derive(Clone, Debug)]
pub struct Star {
    pub id: u64,
    pub user: User,
    pub starred_at: Time,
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
            members: Vec::new(),
        }
    }

    fn adjusted(slug: &str, adjust: impl FnOnce(&mut Self)) -> Self {
        let mut team = Self::new(slug);
        adjust(&mut team);
        team
    }

    pub(crate) fn account(&self) -> User {
        User::of_type("Team", &self.slug)
    }
}

impl Owner {
    /// With those of the teams below it, by id.
    pub(crate) fn members_of(&self, team: &Team) -> Vec<(User, &'static str)> {
        let children = self.teams.iter().filter(|it| it.parent.as_ref() == Some(&team.slug));
        let inherited =
            children.flat_map(|it| self.members_of(it)).map(|(user, _)| (user, "MEMBER"));
        let all = inherited.chain(team.members.iter().cloned());
        let by_id: BTreeMap<_, _> = all.map(|member| (member.0.id, member)).collect();
        by_id.into_values().collect()
    }
}

impl OwnerMut<'_> {
    pub fn add_team(&mut self, slug: &str, adjust: impl FnOnce(&mut Team)) {
        self.teams.push(Team::adjusted(slug, adjust));
    }
}

impl RepoMut<'_> {
    pub fn add_team(&mut self, slug: &str, adjust: impl FnOnce(&mut Team)) {
        self.teams.push(Team::adjusted(slug, adjust));
    }

    /// False if the user has starred it already.
    pub fn star(&mut self, user: User) -> bool {
        if self.stargazers.current.contains_key(&user.id) {
            return false;
        }
        let (star, due) = (Star { id: self.next_id(), user, starred_at: self.now }, self.due(0));
        self.stargazers.write(star.user.id, Some(Arc::new(star)), due);
        self.stars += 1;
        true
    }

    pub fn unstar(&mut self, user_id: u64) -> bool {
        let (existed, due) = (self.stargazers.current.contains_key(&user_id), self.due(0));
        self.stargazers.write(user_id, None, due);
        self.stars -= u64::from(existed);
        existed
    }
}
