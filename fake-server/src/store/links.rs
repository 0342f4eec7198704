//! Links between issues, and reactions. Neither moves a timestamp.

use super::{Repo, User, id_of_name};

const CONTENTS: [&str; 4] = ["THUMBS_UP", "HEART", "ROCKET", "EYES"];

/// An issue or pull of any repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub(crate) repo_id: u64,
    pub(crate) number: u64,
}

impl Repo {
    pub fn link(&self, number: u64) -> Link {
        Link { repo_id: self.id, number }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Reaction {
    pub id: u64,
    pub content: &'static str,
    pub user: Option<User>,
}

/// The store has only their count. The third is a deleted account's.
pub(crate) fn reactions(subject_id: &str, count: u64) -> Vec<Reaction> {
    let reaction = |place: u64| Reaction {
        id: id_of_name(&format!("{subject_id}/{place}")),
        content: CONTENTS[place as usize % CONTENTS.len()],
        user: (place != 2).then(|| User::numbered(place)),
    };
    (0..count).map(reaction).collect()
}
