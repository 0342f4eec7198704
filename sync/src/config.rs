//! What a destination is a copy of. It remembers this, so that a sync can be repeated.

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use pz_github_core::{ClientOptions, Entity, Kind, ReadOptions, Target};
use serde::{Deserialize, Serialize};

use crate::error::Result;

/// Which rows to keep. It holds no secret.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SyncConfig {
    /// Each is `owner/repo`, `owner/*` or `owner/-`.
    pub targets: Vec<String>,
    /// Empty for the default kinds.
    pub kinds: Vec<String>,
    /// The options of the reads.
    pub options: Options,
    /// Whether a row that GitHub no longer has goes at once, and not only with a full sync.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub remove_deleted: bool,
    /// Everything is read again once in this many seconds, a part each run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reread_seconds: Option<NonZeroU64>,
    /// Whether each table has the column `_synced_at`, which moves only when its row changes.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub synced_at: bool,
    /// The server that the rows are from. A sync sets it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
}

/// Options by name, as text. An empty value stands for the default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Options {
    /// For whoever makes the next run's client. A sync does not use them.
    pub connection: BTreeMap<String, String>,
    /// For every kind and target that takes them.
    pub read: BTreeMap<String, String>,
    /// For one kind, by its name.
    pub by_kind: BTreeMap<String, BTreeMap<String, String>>,
}

impl SyncConfig {
    /// The default kinds of these targets.
    pub fn new(targets: impl IntoIterator<Item = Target>) -> Self {
        Self { targets: targets.into_iter().map(|it| it.to_string()).collect(), ..Self::default() }
    }

    /// The kinds that it stands for, in the catalogue's order.
    pub fn chosen_kinds(&self) -> Result<Vec<&'static Kind>> {
        let named =
            self.kinds.iter().map(|name| Kind::named(name)).collect::<Result<Vec<_>, _>>()?;
        let is_chosen = |kind: &&Kind| {
            if named.is_empty() { kind.is_in("default") } else { named.contains(kind) }
        };
        Ok(Kind::all().filter(is_chosen).collect())
    }

    /// The reads of one kind.
    pub fn entities(&self, kind: &'static Kind) -> Result<Vec<Entity>> {
        let mut targets =
            self.targets.iter().map(|it| it.parse()).collect::<Result<Vec<Target>, _>>()?;
        // By default, one repository is no reason to list thousands of its owner's.
        targets.retain(|it| {
            !(self.kinds.is_empty() && kind.is_of_owner() && it.repository().is_some())
        });
        let entities = targets.iter().filter_map(|target| target.entity(kind));
        let by_target: BTreeMap<_, _> = entities.map(|it| (it.target().clone(), it)).collect();
        Ok(by_target.into_values().collect())
    }

    /// A copy from before `server` was stored has only its `url`.
    pub(crate) fn known_server(&self) -> Option<String> {
        self.server.clone().or_else(|| self.options.of_client().server())
    }
}

impl Options {
    /// Those of the connection.
    pub fn of_client(&self) -> ClientOptions {
        let mut options = ClientOptions::new();
        let given = self.connection.iter().filter(|(_, value)| !value.is_empty());
        given.for_each(|(name, value)| options.set(name, &**value));
        options
    }

    /// Those that one of several reads takes.
    pub fn of_read(&self, entity: &Entity) -> ReadOptions {
        let kind = entity.kind();
        let mut options = self.read_options(kind, |name| takes(entity, name));
        // A column that is named for all kinds goes to those that have it.
        let has =
            |kind: &Kind, name: &str| kind.columns().any(|it| it.name.eq_ignore_ascii_case(name));
        let is_of_others = |name: &str| !has(kind, name) && Kind::all().any(|it| has(it, name));
        let ReadOptions { exclude_columns, extra_columns, .. } = &mut options;
        for (option, names) in
            [("exclude_columns", exclude_columns), ("extra_columns", extra_columns)]
        {
            if self.by_kind.get(kind.name()).is_none_or(|own| !own.contains_key(option)) {
                names.iter_mut().for_each(|it| it.retain(|name| !is_of_others(name)));
            }
        }
        options
    }

    /// Those that the kind is given and that `is_wanted`.
    pub fn read_options(&self, kind: &Kind, is_wanted: impl Fn(&str) -> bool) -> ReadOptions {
        let mut options = ReadOptions::new();
        let given = self.read.iter().chain(self.by_kind.get(kind.name()).into_iter().flatten());
        for (name, value) in given.filter(|(name, _)| is_wanted(name)) {
            options.set(name, Some(&**value).filter(|value| !value.is_empty()));
        }
        options
    }

    /// An option that reaches none of the reads, as `name` or `kind:name`.
    pub fn find_unused(&self, reads: &[Entity]) -> Option<String> {
        let bare = self.read.iter().map(|option| (None, option));
        let scoped =
            self.by_kind.iter().flat_map(|(kind, all)| all.iter().map(move |it| (Some(kind), it)));
        let (scope, (name, _)) = bare.chain(scoped).find(|(scope, (name, value))| {
            let is_reached =
                |it: &Entity| scope.is_none_or(|kind| kind == it.kind().name()) && takes(it, name);
            !value.is_empty() && !reads.iter().any(is_reached)
        })?;
        Some(scope.map_or(name.clone(), |kind| format!("{kind}:{name}")))
    }

    /// Takes over each option that `newer` has.
    pub fn overlay(&mut self, newer: &Self) {
        self.connection.extend(newer.connection.clone());
        self.read.extend(newer.read.clone());
        for (kind, options) in &newer.by_kind {
            self.by_kind.entry(kind.clone()).or_default().extend(options.clone());
        }
    }
}

fn takes(entity: &Entity, option: &str) -> bool {
    entity.kind().takes(option)
        && (entity.target().is_wildcard() || !ReadOptions::FOR_WILDCARDS.contains(&option))
}

/// Whether a target stands for the repository or the owner with this name.
pub(crate) fn is_in_target(name: &str, target: &Target) -> bool {
    let (owner, repository) = name.split_once('/').unwrap_or((name, ""));
    let is_named = |named: &str| named.eq_ignore_ascii_case(repository);
    owner.eq_ignore_ascii_case(target.owner())
        && target.repository().map_or(target.is_wildcard() || repository.is_empty(), is_named)
}
