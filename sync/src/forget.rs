//! Removes a repository's rows together with its position.

use std::collections::{BTreeMap, BTreeSet};

use pz_github_core::{Checkpoint, Kind, Target};

use crate::config::is_in_target;
use crate::error::usage;
use crate::metadata::Metadata;
use crate::state::{Removal, Source};
use crate::status::require_config;
use crate::store::Store;
use crate::{ChangeSet, Destination, Error, ProblemKind, Result, SyncConfig};

/// What forgetting would remove. Nothing is removed before [`apply`](Self::apply).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Forget {
    /// The names of the repositories and owners.
    pub names: Vec<String>,
    /// Each kind that knows one of them.
    pub kinds: Vec<ForgottenKind>,
    /// A target still stands for one of them, so the next sync reads it again.
    pub is_synced: bool,
    sources: BTreeSet<Source>,
    is_of_all_kinds: bool,
}

/// One kind's share of that.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ForgottenKind {
    /// The kind's name.
    pub kind: &'static str,
    /// Stored rows.
    pub rows: u64,
    /// Those of them that GitHub may not be able to send again: it has deleted them, expires such
    /// rows, or no longer shows them to this credential.
    pub irreplaceable: u64,
}

impl Forget {
    /// `what` is a target or a `repo_id`. No `kinds` means all that have a table.
    pub fn plan(
        destination: &dyn Destination,
        what: &str,
        kinds: &[&'static Kind],
    ) -> Result<Self> {
        let (config, id) = (require_config(destination)?, what.trim().parse::<u64>().ok());
        let target: Option<Target> =
            id.is_none().then(|| what.split('~').next().unwrap_or(what).parse()).transpose()?;
        let id = id.or_else(|| what.trim().split_once('~')?.1.parse().ok());
        let mut stores = open(destination, kinds)?;
        let mut names = BTreeMap::new();
        for store in &mut stores {
            for (source, name) in store.state.sources.keys().map(|it| (it, store.state.name(it))) {
                let former = name.split('~').next().unwrap_or(&name);
                let is_meant = id
                    .map_or(target.as_ref().is_some_and(|it| is_in_target(former, it)), |id| {
                        source.repository() == Some(id)
                    });
                names.extend(is_meant.then(|| (source.clone(), name)));
            }
            store.release();
        }
        if names.is_empty() {
            return Err(usage!(
                "{destination} holds nothing of {}; the table _status lists its repositories",
                what.trim()
            ));
        }
        if names.len() > 1 && target.is_some_and(|it| it.repository().is_some()) {
            let all = names
                .iter()
                .map(|(source, name)| format!("{} ({name})", String::from(source.clone())));
            return Err(usage!(
                "{} repositories have had the name {}; give the repo_id of one: {}",
                names.len(),
                what.trim(),
                Vec::from_iter(all).join(", ")
            ));
        }
        let (sources, mut found, mut is_synced) =
            (BTreeSet::from_iter(names.keys().cloned()), Vec::new(), false);
        for store in &mut stores {
            let (kind, reads) = (store.kind, config.entities(store.kind)?);
            let (synced, mut share) = (store.state.sources_of(&reads), None);
            for (source, state) in store.state.sources.iter().filter(|(it, _)| sources.contains(it))
            {
                let problem = state.problem.as_ref().map(|it| it.kind);
                let is_closed = problem.is_some_and(|it| !it.is_readable());
                let share = share.get_or_insert(ForgottenKind {
                    kind: kind.name(),
                    rows: 0,
                    irreplaceable: 0,
                });
                share.rows += state.rows;
                share.irreplaceable +=
                    if is_closed || kind.expires() { state.rows } else { state.kept_rows() };
                is_synced |= synced.contains(source)
                    && problem != Some(ProblemKind::NotVisible)
                    && config.chosen_kinds()?.contains(&kind);
            }
            found.extend(share);
            store.release();
        }
        let (names, is_of_all_kinds) = (names.into_values().collect(), kinds.is_empty());
        Ok(Self { names, kinds: found, is_synced, sources, is_of_all_kinds })
    }

    /// Removes it. If that is cut short, the next sync reads again whatever is missing.
    pub fn apply(&self, destination: &dyn Destination) -> Result<()> {
        destination.lock()?;
        let mut config = require_config(destination)?;
        let kinds =
            self.kinds.iter().map(|it| Kind::named(it.kind)).collect::<Result<Vec<_>, _>>()?;
        let mut stores = open(destination, &kinds)?;
        let (mut gone_targets, mut metadata) = (BTreeSet::new(), Metadata::default());
        for store in &mut stores {
            gone_targets.extend(self.remove_from(store)?);
            store.release();
        }
        // A target that is named and gone would fail every sync.
        if self.is_of_all_kinds && !self.is_synced {
            config.targets.retain(|it| it.ends_with('*') || !gone_targets.contains(it));
            destination.save_config(&config)?;
        }
        for store in stores {
            metadata.add(&store, &reads(&config, store.kind)?);
        }
        metadata.write(destination, &config)
    }

    /// Gives the targets that stood for nothing else.
    fn remove_from(&self, store: &mut Store) -> Result<Vec<String>> {
        let sources =
            Vec::from_iter(self.sources.iter().filter(|it| store.state.sources.contains_key(it)));
        let mut deletes = Vec::new();
        for source in &sources {
            store.state.source(source).read_again(Removal::AsConfigured);
            deletes.extend(store.locate(source, |_| true)?);
        }
        store.commit(ChangeSet::default())?;
        store.commit(ChangeSet { deletes, ..ChangeSet::default() })?;

        let (state, mut emptied) = (&mut store.state, Vec::new());
        let ids = BTreeSet::from_iter(sources.iter().filter_map(|it| it.repository()));
        state.sources.retain(|source, _| !self.sources.contains(source));
        state.names.retain(|id, _| !ids.contains(id));
        for (target, feed) in &mut state.feeds {
            let mut checkpoint = feed.token.as_deref().and_then(|it| it.parse::<Checkpoint>().ok());
            checkpoint.iter_mut().for_each(|it| ids.iter().for_each(|id| it.forget(*id)));
            let is_owner = target
                .strip_suffix("/-")
                .is_some_and(|it| self.sources.contains(&Source::Owner(it.to_owned())));
            feed.token = checkpoint.filter(|_| !is_owner).map(|it| it.to_string());
            if !feed.repositories.is_empty() && feed.repositories.is_subset(&ids) {
                emptied.push(target.clone());
            }
            if self.is_synced && !feed.repositories.is_disjoint(&ids) {
                feed.problem = ProblemKind::Behind.with("is behind");
            }
            feed.repositories.retain(|id| !ids.contains(id));
        }
        store.commit(ChangeSet::default()).map(|()| emptied)
    }
}

fn reads(config: &SyncConfig, kind: &'static Kind) -> Result<Vec<pz_github_core::Entity>> {
    if config.chosen_kinds()?.contains(&kind) { config.entities(kind) } else { Ok(Vec::new()) }
}

fn open(destination: &dyn Destination, kinds: &[&'static Kind]) -> Result<Vec<Store>, Error> {
    let tables = destination.tables()?;
    let is_wanted = |kind: &&Kind| {
        (kinds.is_empty() || kinds.contains(kind)) && tables.contains(&kind.table_name())
    };
    let open = |kind| {
        let mut store = Store::open(destination, kind)?;
        store.release();
        Ok(store)
    };
    Kind::all().filter(is_wanted).map(open).collect()
}
