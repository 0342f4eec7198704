//! The kinds of rows. Each module has the table entries of some resources, and their rows in the
//! sample.

/// Makes a constant of [`Kind`] for each entry, and the module's `TABLE`.
macro_rules! kinds {
    ($($name:ident($path:literal) = $entry:expr),* $(,)?) => {
        #[allow(non_upper_case_globals, reason = "they are used as the variants of an enum are")]
        impl Kind {
            $(#[doc = concat!("`", $path, "`")] pub const $name: Self = Self($path);)*
        }

        pub(super) const TABLE: &[(Kind, Entry)] = &[$((Kind::$name, $entry)),*];
    };
}

/// The [`Row`] of anything with `id`, `created_at` and `updated_at`. The field is its marker.
macro_rules! row {
    ($it:ident . $marker:ident) => {
        Row::new($it.id, $it.created_at, $it.updated_at, &$it.$marker)
    };
}

pub(crate) mod actions;
pub(crate) mod alerts;
pub(crate) mod code;
mod costs;
pub(crate) mod deployments;
pub(crate) mod discussions;
mod entry;
mod governance;
pub(crate) mod issues;
pub(crate) mod links;
pub(crate) mod people;
pub(crate) mod planning;
pub(crate) mod pulls;
pub(crate) mod repository;
mod row;
mod stored;

use entry::Rows;
pub(crate) use entry::{Endpoint, Entry, Paging};
pub use row::Row;
pub use stored::Lists;

use crate::{Repo, RepoMut, Store};

const TABLES: &[&[(Kind, Entry)]] = &[
    issues::TABLE,
    pulls::TABLE,
    links::TABLE,
    code::TABLE,
    deployments::TABLE,
    actions::TABLE,
    discussions::TABLE,
    people::TABLE,
    planning::TABLE,
    repository::TABLE,
    alerts::TABLE,
    governance::TABLE,
    costs::TABLE,
];

/// One kind of row, of a repository or of an owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Kind(&'static str);

impl Kind {
    /// Those that the fixture and a generated repository have, and that can be given as JSON.
    pub const BASIC: [Self; 6] =
        [Self::Issues, Self::Pulls, Self::Comments, Self::Commits, Self::Releases, Self::Runs];

    pub fn all() -> impl Iterator<Item = Self> {
        entries().map(|(kind, _)| *kind)
    }

    pub fn of_repositories() -> impl Iterator<Item = Self> {
        Self::all().filter(|it| !it.is_of_owner())
    }

    /// Its name under its repository, or after `-/` under its owner.
    pub fn path(self) -> &'static str {
        self.0
    }

    pub fn is_of_owner(self) -> bool {
        self.0.starts_with("-/")
    }

    /// The kind that the table serves at a path below a repository or an organisation.
    pub(crate) fn served_at(path: &str, of_owner: bool) -> Option<(Self, Endpoint)> {
        let served = entries().filter_map(|(kind, entry)| Some((*kind, entry.endpoint?)));
        served.filter(|(kind, _)| kind.is_of_owner() == of_owner).find(|(kind, endpoint)| {
            endpoint.path.unwrap_or(kind.0.trim_start_matches("-/")) == path
        })
    }

    fn rows(self) -> Option<Rows> {
        entries().find(|(kind, _)| *kind == self).map(|(_, entry)| entry.rows)
    }
}

fn entries() -> impl Iterator<Item = &'static (Kind, Entry)> {
    TABLES.iter().copied().flatten()
}

impl Repo {
    /// The rows as they are now, listed yet or not, and also those beyond the end of the API's
    /// list. `Issues` leaves pulls out, and `Commits` is the log of the default branch.
    pub fn truth(&self, kind: Kind) -> Vec<Row> {
        match kind.rows() {
            Some(Rows::OfRepo { truth, .. }) => truth(self),
            _ => self.lists.truth(kind),
        }
    }
}

impl Store {
    /// An owner's rows as they are now. Hidden repositories are left out.
    pub fn owner_truth(&self, login: &str, kind: Kind) -> Vec<Row> {
        self.owner(login).map_or_else(Vec::new, |owner| match kind.rows() {
            Some(Rows::OfOwner(truth)) => truth(self, owner),
            _ => owner.lists.truth(kind),
        })
    }
}

impl RepoMut<'_> {
    /// Adds a plain row. A child goes under the newest possible parent, which is made if need be.
    pub fn add(&mut self, kind: Kind) {
        match kind.rows() {
            Some(Rows::OfRepo { add, .. }) => add(self),
            _ => self.add_row(kind, serde_json::json!({})),
        }
    }

    fn under<P, T>(&mut self, parent: fn(&mut Self) -> P, add: impl FnOnce(&mut Self, P) -> T) {
        let parent = parent(self);
        add(self, parent);
    }

    /// Gives `add` a name that is not in use.
    fn named<T>(&mut self, noun: &str, add: impl FnOnce(&mut Self, String) -> T) {
        let name = format!("{noun}-{}", self.next_id());
        add(self, name);
    }
}
