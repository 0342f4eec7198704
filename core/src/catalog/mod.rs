//! The kinds. Each is a declaration, from which its schema, decoder, GraphQL queries, options and
//! reference page all derive.

/// A GraphQL actor's login, spelled as in REST.
macro_rules! login {
    ($name:literal, $actor:literal) => {
        $crate::decode::text($name, concat!($actor, ".login"))
            .by($crate::decode::rules::LOGIN)
            .with($crate::decode::ColumnSource::Item(concat!($actor, ".__typename")))
    };
}

/// A field of an account that is `ghost` once deleted. It is null then, as other accounts are.
macro_rules! account {
    ($constructor:ident, $name:literal, $account:literal, $field:literal) => {
        $crate::decode::$constructor($name, concat!($account, ".", $field))
            .by($crate::decode::rules::UNLESS_GHOST)
            .with($crate::decode::ColumnSource::Item(concat!($account, ".login")))
    };
}

/// The alternatives of a path, one to a line.
macro_rules! any_of {
    ($first:expr $(, $rest:expr)* $(,)?) => { concat!($first $(, " | ", $rest)*) };
}

mod access;
mod actions;
mod boards;
mod checks;
mod code;
mod costs;
mod deployments;
mod describe;
mod discussions;
mod git;
mod governance;
mod issues;
mod kind;
mod links;
mod owners;
mod people;
mod pulls;
mod repository;
mod reviews;
mod security;
mod signals;
mod streams;
mod timelines;

pub use describe::{ColumnInfo, Parents};
pub use kind::Kind;
pub(crate) use kind::Offer;
pub(crate) use owners::REPOSITORIES;
pub(crate) use timelines::TIMELINES_PER_ANSWER;

use crate::decode::{Column, timestamp};

/// For a list that is [`Dated`](crate::scan::Rewrite::Dated).
const DAY_OF_READING: Column = timestamp("day", "$");

pub(crate) static KINDS: &[&Kind] = &[
    &issues::ISSUES,
    &pulls::PULLS,
    &issues::COMMENTS,
    &code::COMMITS,
    &code::RELEASES,
    &actions::RUNS,
    &reviews::REVIEWS,
    &reviews::COMMENTS,
    &reviews::CONVERSATION,
    &pulls::COMMITS,
    &pulls::STATS,
    &timelines::OF_PULLS,
    &timelines::OF_ISSUES,
    &git::COMMITS,
    &git::FILES,
    &git::AUTHORS,
    &git::PULL_FILES,
    &code::BRANCHES,
    &deployments::DEPLOYMENTS,
    &deployments::STATUSES,
    &deployments::ENVIRONMENTS,
    &actions::WORKFLOWS,
    &actions::JOBS,
    &actions::ATTEMPTS,
    &actions::ARTIFACTS,
    &checks::CHECK_RUNS,
    &checks::STATUSES,
    &issues::LABELS,
    &issues::MILESTONES,
    &issues::EVENTS,
    &links::LINKS,
    &links::REACTIONS,
    &pulls::FILES,
    &reviews::THREADS,
    &pulls::CLOSING_ISSUES,
    &code::COMMENTS,
    &code::TAGS,
    &code::ASSETS,
    &discussions::DISCUSSIONS,
    &discussions::COMMENTS,
    &discussions::CATEGORIES,
    &people::TEAMS,
    &people::COLLABORATORS,
    &people::STARGAZERS,
    &people::CONTRIBUTORS,
    &repository::LANGUAGES,
    &repository::PROPERTIES,
    &repository::VIEWS,
    &repository::CLONES,
    &repository::REFERRERS,
    &repository::PATHS,
    &security::DEPENDABOT,
    &security::CODE_SCANNING,
    &security::SECRET_SCANNING,
    &security::DEPENDENCIES,
    &governance::RULESETS,
    &governance::PROTECTION,
    &owners::REPOSITORIES,
    &owners::MEMBERS,
    &owners::PROJECTS,
    &owners::ISSUE_TYPES,
    &owners::ISSUE_FIELDS,
    &people::ORGANIZATION_TEAMS,
    &people::TEAM_MEMBERS,
    &boards::FIELDS,
    &boards::ITEMS,
    &boards::VALUES,
    &access::PROFILE,
    &access::OUTSIDE_COLLABORATORS,
    &access::INVITATIONS,
    &access::IDENTITIES,
    &governance::ORGANIZATION_RULESETS,
    &governance::PROPERTIES,
    &governance::AUDIT_LOG,
    &security::ADVISORIES,
    &actions::RUNNERS,
    &costs::SEATS,
    &costs::METRICS,
    &costs::USERS,
    &costs::USAGE,
];

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::decode::Type;

    #[test]
    fn every_kind_has_unique_columns_a_key_and_at_most_a_timestamp_cursor() {
        for kind in KINDS {
            let mut names = HashSet::new();
            for (column, _) in kind.offers(false) {
                assert!(names.insert(column.name), "{}: {} twice", kind.name, column.name);
            }
            assert!(
                !kind.key.is_empty() && kind.key.iter().all(|name| names.contains(name)),
                "{}",
                kind.name
            );
            assert!(
                kind.cursor
                    .is_none_or(|name| kind.column(name).unwrap().data_type == Type::Timestamp)
            );
            let named =
                [kind.counted_from(), kind.number_column(), kind.parents().map(|it| it.column)];
            let mut named =
                named.into_iter().flatten().chain(kind.has_node_ids.then_some("node_id"));
            assert!(named.all(|name| names.contains(name)), "{}", kind.name);
            assert!(
                !kind.name.is_empty() && !kind.summary.is_empty() && !kind.permission.is_empty()
            );
        }
    }
}
