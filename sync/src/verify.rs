//! Compares a copy with GitHub, and changes neither.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use arrow_array::RecordBatch;
use pz_github_core::{Client, Kind, Outcome, RepoOutcome, RepoSet, Update};
use serde::Serialize;

use crate::error::usage;
use crate::keys::{Key, conform, hash, keys, project, to_json};
use crate::problem::Advice;
use crate::run::plan::{self, Read};
use crate::run::reconcile::count::{Stored, expected};
use crate::run::{Deadline, Listings, is_within, require_server};
use crate::state::Source;
use crate::status::require_config;
use crate::store::Store;
use crate::text::comparable;
use crate::{Cancel, Destination, Event, Observer, Requests, Result};

/// Of each sort, in one repository and kind.
const MAX_KEYS: usize = 100;
/// Beyond this many repositories of a kind, the remedy reads all again.
const MAX_NAMED: usize = 20;

/// What to compare.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct VerifyOptions {
    /// Empty for all that are synced.
    pub kinds: Vec<&'static Kind>,
    /// Row by row, which costs as much as a first sync. Otherwise by GitHub's counts.
    pub deep: bool,
    /// Stops it from outside.
    pub cancel: Cancel,
}

/// How a copy differs from GitHub.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// Nothing that was compared differs, and nothing failed.
    pub equal: bool,
    /// In the catalogue's order.
    pub kinds: Vec<KindVerification>,
    /// One for each repository and kind that differs, or that could not be compared.
    pub differences: Vec<Difference>,
    /// The command that mends them. It loses no data.
    pub remedy: Option<String>,
    /// What it has cost.
    pub requests: Requests,
}

/// What was compared of one kind.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct KindVerification {
    /// The kind's name.
    pub kind: &'static str,
    /// Or owners. It is 0 where GitHub has no count, unless the comparison is deep.
    pub repositories: u64,
    /// Stored rows in them that are not known to be deleted.
    pub rows: u64,
}

/// How one repository's rows of one kind differ.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The kind's name.
    pub kind: &'static str,
    /// The repository, the owner or the whole target.
    pub repo: String,
    /// Set for a repository.
    pub repo_id: Option<u64>,
    /// Rows that GitHub has and the copy lacks.
    pub missing: Rows,
    /// Rows that the copy has and GitHub lacks.
    pub extra: Rows,
    /// Rows with other values.
    pub changed: Rows,
    /// Why it could not be compared, or not wholly.
    pub error: Option<String>,
}

/// Rows that differ in one way.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Rows {
    /// How many. From counts, how many at least.
    pub count: u64,
    /// The keys of up to 100, each as an object of its columns. Counts tell none.
    pub keys: Vec<serde_json::Value>,
}

impl Difference {
    fn has_rows(&self) -> bool {
        self.missing.count + self.extra.count + self.changed.count > 0
    }
}

/// Compares a copy with GitHub. It takes no lock and writes nothing. What has changed on GitHub since
/// the last sync is a difference too.
pub fn verify(
    client: &Client,
    destination: &dyn Destination,
    options: &VerifyOptions,
    observer: &dyn Observer,
) -> Result<Verification> {
    let (config, deadline) = (require_config(destination)?, Deadline::start(None));
    require_server(client, destination, Some(&config))?;
    options.cancel.attach(client);
    let mut plans = plan::kinds(client, destination, &config, observer)?;
    if let Some(kind) = options.kinds.iter().find(|kind| plans.iter().all(|it| it.kind != **kind)) {
        return Err(usage!(
            "{destination} does not sync {}; `pz-github status` lists its kinds",
            kind.name()
        ));
    }
    plans.retain(|plan| options.kinds.is_empty() || options.kinds.contains(&plan.kind));
    if !options.deep && client.is_anonymous() {
        return Err(usage!(
            "GitHub tells its counts only to those who sign in; sign in, or add --deep"
        ));
    }
    let mut listings = Listings::take(client, &plans, Some(&config), &deadline)?;
    if !options.deep {
        listings.take_fingerprints(client, &plans, &deadline);
    }
    let mut all = Verification { requests: listings.requests, ..Verification::default() };
    for plan in &plans {
        let store = Store::open(destination, plan.kind)?;
        let kind = KindVerification { kind: plan.kind.name(), ..KindVerification::default() };
        let mut it = Comparison { store: &store, kind, done: BTreeSet::new(), all: &mut all };
        for read in plan.reads.iter().filter(|_| options.deep || plan.kind.counted_from().is_some())
        {
            let compared = match listings.of(read.entity.target()).transpose() {
                _ if options.cancel.is_cancelled() => Err(usage!("interrupted")),
                Err(error) => Err(error.clone()),
                Ok(Some(set)) if !options.deep => it.counts(read, set),
                Ok(set) => it.rows(client, read, set, observer),
            };
            if let Err(error) = compared {
                let (repo, error) = (read.entity.target().to_string(), Some(error.to_string()));
                it.all.differences.push(Difference {
                    kind: plan.kind.name(),
                    repo,
                    error,
                    ..Difference::default()
                });
            }
        }
        let kind = it.kind;
        all.kinds.push(kind);
    }
    let remedy = remedy(&all.differences, &Advice::new(destination, &config), options.deep);
    Ok(Verification { equal: all.differences.is_empty(), remedy, ..all })
}

fn remedy(differences: &[Difference], advice: &Advice<'_>, is_deep: bool) -> Option<String> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for it in differences.iter().filter(|it| it.has_rows()) {
        groups.entry((it.repo.split('/').next()?, it.kind)).or_default().push(&it.repo);
    }
    let mut entities = Vec::new();
    for ((owner, kind), repos) in groups {
        match kind.starts_with("-/") {
            true => entities.push(format!("{owner}/{kind}")),
            false if repos.len() > MAX_NAMED => entities.push(format!("{owner}/*/{kind}")),
            false => entities.extend(repos.iter().map(|repo| format!("{repo}/{kind}"))),
        }
    }
    // A sync follows up on counts by itself.
    let arguments = ["--reread", &entities.join(",")];
    (!entities.is_empty()).then(|| advice.sync(if is_deep { &arguments } else { &[] }))
}

struct Comparison<'a> {
    store: &'a Store,
    kind: KindVerification,
    /// Two targets can have a repository in common.
    done: BTreeSet<Source>,
    all: &'a mut Verification,
}

/// One repository's stored rows that GitHub has not sent yet: a hash of each, and whether it should come.
#[derive(Default)]
struct Unmet {
    rows: HashMap<Key, (u64, bool)>,
    difference: Difference,
}

impl Comparison<'_> {
    fn conclude(&mut self, source: Source, repo: &str, rows: u64, difference: Difference) {
        let (kind, repo, repo_id) = (self.kind.kind, repo.to_owned(), source.repository());
        if self.done.insert(source) {
            (self.kind.repositories, self.kind.rows) =
                (self.kind.repositories + 1, self.kind.rows + rows);
            if difference.has_rows() || difference.error.is_some() {
                self.all.differences.push(Difference { kind, repo, repo_id, ..difference });
            }
        }
    }

    fn counts(&mut self, read: &Read, set: &RepoSet) -> Result<()> {
        let chosen = BTreeSet::from_iter(set.chosen_by(&read.entity, &read.options));
        for (id, name) in set.iter().filter(|(id, _)| chosen.contains(id)) {
            let (source, mut difference, mut rows) =
                (Source::Repository(id), Difference::default(), 0);
            let problem = self.store.state.sources.get(&source).and_then(|it| it.problem.as_ref());
            if problem.is_some_and(|it| {
                matches!(it.kind, crate::ProblemKind::SwitchedOff | crate::ProblemKind::NeverRead)
            }) {
                continue;
            } else if let Some(count) = set.count(self.store.kind, id) {
                rows = Stored::of(self.store, &source, read, &count)?.rows;
                let surplus = rows - expected(self.store, &source, &count);
                difference.extra.count = surplus.max(0).unsigned_abs();
                difference.missing.count = surplus.min(0).unsigned_abs();
            } else {
                difference.error = Some("GitHub did not tell its count".to_owned());
            }
            self.conclude(source, name, rows.unsigned_abs(), difference);
        }
        Ok(())
    }

    fn rows(
        &mut self,
        client: &Client,
        read: &Read,
        set: Option<&RepoSet>,
        observer: &dyn Observer,
    ) -> Result<()> {
        let (store, entity) = (self.store, &read.entity);
        if store.table.schema().is_none() {
            return Err(usage!("it is yet to be synced"));
        }
        // As a sync's first read, but to the end.
        let mut options = read.options_for(store).within(set.cloned());
        (options.max_requests, options.max_seconds, options.refresh_open) = Default::default();
        let (reader, mut open) = (client.read(entity, &options)?, HashMap::<Source, Unmet>::new());
        let schema = reader.schema();
        let mut columns = Vec::from_iter(schema.fields().iter().map(|it| it.name().as_str()));
        // Unless rows come again with their parent, they have its time of when they were read.
        columns.retain(|name| !name.ends_with("_updated_at") || store.kind.cursor() == Some(name));
        let source = |id| Source::of(entity, id);
        observer.event(Event::Started(entity));
        let mut compare = || {
            while let Some(update) = reader.next_update()? {
                let (source, rows) = match &update {
                    Update::Rows(rows) => {
                        (source(rows.repository_id), rows.batch.num_rows() as u64)
                    }
                    Update::Repository(it) if it.outcome != Outcome::Unfinished => {
                        (source(it.id), 0)
                    }
                    _ => continue,
                };
                let mut unmet =
                    open.remove(&source).map_or_else(|| self.load(&source, read, &columns), Ok)?;
                match update {
                    Update::Rows(rows) => {
                        self.meet(
                            &mut unmet,
                            &rows.batch,
                            &columns,
                            rows.unknown_columns.is_empty(),
                        )?;
                        open.insert(source, unmet);
                    }
                    Update::Repository(outcome) => self.end(source, unmet, &outcome),
                    _ => {}
                }
                observer.event(Event::Advanced { entity, rows, repositories: 0 });
            }
            Ok(())
        };
        let result = compare();
        observer.event(Event::Ended(entity));
        self.all.requests.count(&reader.stats());
        match result {
            Err(crate::Error::GitHub(error))
                if error.remedy == Some(pz_github_core::Remedy::SwitchOn) =>
            {
                Ok(())
            }
            result => result,
        }
    }

    fn load(&self, source: &Source, read: &Read, columns: &[&str]) -> Result<Unmet> {
        let (store, mut unmet) = (self.store, Unmet::default());
        let deleted = store.state.sources.get(source).map(|it| &it.deleted);
        store.scan(source, None, columns, |batch, row_keys| {
            for (row, (key, values)) in row_keys
                .into_iter()
                .zip(keys(&comparable(&batch, store.kind)?, columns)?)
                .enumerate()
            {
                let is_due = !store.kind.expires() && is_within(store.kind, read, &batch, row);
                if deleted.is_none_or(|deleted| !deleted.contains_key(&key)) {
                    unmet.rows.insert(key, (hash(&values), is_due));
                }
            }
            Ok(())
        })?;
        Ok(unmet)
    }

    fn meet(
        &self,
        unmet: &mut Unmet,
        batch: &RecordBatch,
        columns: &[&str],
        is_whole: bool,
    ) -> Result<()> {
        let Some(schema) = self.store.table.schema() else { return Ok(()) };
        let batch = conform(batch, &project(&schema, columns)?)?;
        for (key, values) in keys(&batch, self.store.spec.key)?
            .into_iter()
            .zip(keys(&comparable(&batch, self.store.kind)?, columns)?)
        {
            match unmet.rows.insert(key.clone(), (hash(&values), false)) {
                None => self.name(&mut unmet.difference.missing, &key),
                Some((old, _)) if old != hash(&values) && is_whole => {
                    self.name(&mut unmet.difference.changed, &key)
                }
                Some(_) => {}
            }
        }
        Ok(())
    }

    fn end(
        &mut self,
        source: Source,
        Unmet { rows, mut difference }: Unmet,
        outcome: &RepoOutcome,
    ) {
        let stored = rows.len() as u64 - difference.missing.count;
        match outcome.outcome {
            Outcome::Complete | Outcome::Unchanged => {
                let extra =
                    BTreeSet::from_iter(rows.iter().filter(|(_, it)| it.1).map(|(key, _)| key));
                extra.into_iter().for_each(|key| self.name(&mut difference.extra, key));
            }
            Outcome::Partial if outcome.unreadable == 0 => {}
            Outcome::Excluded | Outcome::SwitchedOff => return,
            Outcome::Refused if stored == 0 => return,
            _ => difference.error.clone_from(&outcome.reason),
        }
        self.conclude(source, &outcome.name, stored, difference);
    }

    fn name(&self, rows: &mut Rows, key: &Key) {
        let schema = self.store.table.schema().filter(|_| rows.keys.len() < MAX_KEYS);
        rows.keys.extend(schema.map(|schema| to_json(key, self.store.spec.key, &schema)));
        rows.count += 1;
    }
}
