//! The paths with which columns are declared.
//!
//! | Written | Means |
//! |---|---|
//! | `user.login` | A field of a field |
//! | `labels[].name` | A list of that field of each element |
//! | `a.b \| c` | The first of these that has a value |
//! | `$day`, `$` | REST: the time that a rewrite makes of that field, or of the day of reading |
//! | `parents(first:100).totalCount` | GraphQL: a field with arguments |
//! | `number:value` | GraphQL: a field under an alias, where two types disagree on its type |
//! | `options{id name}` | GraphQL: a field with its own selection, for a JSON column |
//! | `closer.{Commit,Tag}.oid` | GraphQL: only on these types |
//! | `{*}.createdAt` | GraphQL: on each type that the list is asked for |

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    /// With its alias, arguments and selection, if any.
    Field(&'static str),
    Elements,
    /// Type names with commas.
    On(&'static str),
}

impl Step {
    /// The key that it has in the JSON.
    pub(crate) fn key(self) -> Option<&'static str> {
        self.alias_and_name()?.next()
    }

    /// The name that it has in the schema.
    pub(crate) fn name(self) -> Option<&'static str> {
        self.alias_and_name()?.next_back()
    }

    fn alias_and_name(self) -> Option<std::str::Split<'static, char>> {
        match self {
            Self::Field(field) => Some(field.split(['(', '{']).next()?.split(':')),
            Self::Elements | Self::On(_) => None,
        }
    }
}

pub(crate) fn alternatives(path: &'static str) -> impl Iterator<Item = &'static str> {
    path.split('|').map(str::trim)
}

pub(crate) fn steps(path: &'static str) -> impl Iterator<Item = Step> {
    let steps =
        |segment: &'static str| match (segment.strip_prefix('{'), segment.strip_suffix("[]")) {
            (Some(types), _) => [Some(Step::On(types.trim_end_matches('}'))), None],
            (_, Some(list)) => [Some(Step::Field(list)), Some(Step::Elements)],
            _ => [Some(Step::Field(segment)), None],
        };
    path.split_terminator('.').flat_map(steps).flatten()
}

/// Without what only a query needs, for the reference page.
pub(crate) fn plain(path: &'static str) -> String {
    let one = |path| {
        let parts =
            steps(path).filter_map(|step| step.name().or((step == Step::Elements).then_some("[]")));
        parts.collect::<Vec<_>>().join(".").replace(".[]", "[]")
    };
    alternatives(path).map(one).collect::<Vec<_>>().join(" | ")
}
