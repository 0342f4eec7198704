//! A seeded simulation of an organisation's nights, with signals that lie. One copy is synced by a
//! wildcard, which skips repositories. Another names each repository, and so visits all. What the
//! second has, the first must have too: at once, or within `recheck_days`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::TimestampMicrosecondType;
use arrow_cast::display::array_value_to_string;
use fake_github::{
    AlertState, Clock, Config, DAY, HOUR, Kind, RefChanges, RepoMut, Scanner, Server, State, TOKEN,
    User,
};
use fastrand::Rng;
use pz_github_core::{Client, ClientOptions};
use pz_github_sync::{Destination, Folder, RunOptions, Scope, SyncConfig, TableSpec, sync};
use rayon::prelude::*;
use tempfile::TempDir;

use crate::NOW;

/// Each with its rows of each kind: none, and fewer and more than a signal sees.
const REPOS: [(&str, u8); 4] = [("acme/a", 0), ("acme/b", 1), ("acme/c", 3), ("acme/d", 7)];
const NIGHTS_WITH_CHANGES: u64 = 3;
/// Without `recheck_days`, for an item that keeps its place in a list that a signal sees in part.
const PROBE_DAYS: u64 = 7;
const MISPLACED: &str = "items keep their place by update";
const COUNTED: [&str; 8] = [
    "issues",
    "pullRequests",
    "discussions",
    "releases",
    "deployments",
    "stargazers",
    "labels",
    "rulesets",
];

type Row = (Kind, Vec<String>);
type Lie = (&'static str, fn(&mut State, &mut Rng));
/// Takes the kind, and the handle of one of its rows. True if it has changed something.
type Change = (&'static str, fn(&mut RepoMut<'_>, Kind, Option<u64>) -> Option<bool>);

static CHANGES: &[Change] = &[
    ("a row is added", |repo, kind, _| {
        repo.add(kind);
        Some(true)
    }),
    ("a row is edited", |repo, kind, row| {
        Some(match kind {
            Kind::Issues | Kind::Pulls | Kind::PullStats => repo.edit_issue(row?, |_| {}),
            Kind::Comments => repo.edit_comment(row?, |_| {}),
            Kind::ReviewComments => repo.edit_review_comment(row?, |_| {}),
            Kind::Discussions => repo.edit_discussion(row?, |_| {}),
            Kind::Releases => repo.edit_release(row?, |_| {}),
            Kind::Deployments => repo.edit_deployment(row?, |_| {}),
            Kind::Labels => repo.edit_label(row?, |_| {}),
            Kind::Milestones => repo.edit_milestone(row?, |_| {}),
            _ => repo.set_alert_state(scanner(kind)?, row?, AlertState::Dismissed),
        })
    }),
    ("a row is swapped for another", |repo, kind, row| {
        let is_gone = match kind {
            Kind::Stargazers => repo.unstar(row?),
            Kind::Releases => repo.delete_release(row?),
            Kind::Collaborators => repo.settings.collaborators.pop().is_some(),
            Kind::Properties => repo.inventory.properties.pop_first().is_some(),
            _ => repo.lists.of_mut(kind).pop().is_some(),
        };
        is_gone.then(|| repo.add(kind)).map(|()| true)
    }),
    ("a list is emptied", |repo, kind, _| {
        Some(!std::mem::take(repo.lists.of_mut(kind)).is_empty())
    }),
    ("the oldest pull request gets children", |repo, _, _| {
        let number = repo.truth(Kind::Pulls).iter().map(|it| it.handle).min()?;
        repo.add_comment(number, |_| {});
        repo.add_review_comment(number, |_| {});
        repo.add_review(number, |_| {}).map(|_| true)
    }),
    ("the oldest run is run again", |repo, _, _| {
        let id = repo.truth(Kind::Runs).iter().map(|it| it.handle).min()?;
        Some(repo.rerun(id) && repo.finish_run(id, "success"))
    }),
    ("a new workflow runs without a push", |repo, _, _| {
        repo.truth(Kind::Runs).first()?;
        let workflow = repo.add_workflow(&format!("{}.yml", repo.workflows.len()), "Pages");
        let id = repo.add_run(|run| run.workflow_id = workflow);
        Some(repo.finish_run(id, "success"))
    }),
    ("the oldest deployment gets a status", |repo, _, _| {
        let id = repo.truth(Kind::Deployments).iter().map(|it| it.handle).min()?;
        repo.add_deployment_status_quietly(id, |_| {}).map(|_| true)
    }),
    ("a release's author is renamed", |repo, kind, row| {
        let author = Some(User::named("renamed"));
        Some(kind == Kind::Releases && repo.edit_release_quietly(row?, |it| it.author = author))
    }),
    ("a scanner is switched off or on", |repo, kind, _| {
        let (scanner, off) = (scanner(kind)?, &mut repo.settings.scanners_off);
        *off = if off.contains(&scanner) { Vec::new() } else { vec![scanner] };
        Some(true)
    }),
];

/// A seed has one of these throughout.
static LIES: &[Lie] = &[
    ("none", |_, _| {}),
    ("counts are off", |state, rng| {
        let error = if rng.bool() { 2 } else { -100 };
        each_repo(state, |repo| repo.quirks.count_errors.extend(COUNTED.map(|it| (it, error))));
    }),
    (MISPLACED, |state, rng| {
        state.config.graphql.false_ends = rng.choice(&COUNTED[..3]).copied();
        each_repo(state, |repo| {
            let items = [Kind::Issues, Kind::Pulls, Kind::Discussions].map(|it| repo.truth(it));
            repo.quirks
                .misplaced
                .extend(items.concat().iter().map(|it| (it.handle, it.updated_at)));
        });
    }),
    ("pushes leave no time", |state, _| {
        each_repo(state, |repo| repo.quirks.pushed_at_ignores = RefChanges::All);
    }),
    ("the organisation's alerts are refused, or outlast their scanner", |state, rng| {
        let mut owner = state.owner("acme");
        (owner.alerts_refusal, owner.lists_alerts_when_off) = (rng.bool().then_some(403), true);
    }),
];

fn scanner(kind: Kind) -> Option<Scanner> {
    let kinds = [Kind::DependabotAlerts, Kind::CodeAlerts, Kind::SecretAlerts];
    kinds.into_iter().zip(Scanner::ALL).find(|(it, _)| *it == kind).map(|(_, scanner)| scanner)
}

fn each_repo(state: &mut State, change: impl Fn(&mut RepoMut<'_>)) {
    REPOS.iter().for_each(|(name, _)| change(&mut state.repo(name)));
}

/// What happened in one seed.
#[derive(Debug, Default)]
pub struct Report {
    /// The kinds, the lie and the changes.
    pub events: Vec<&'static str>,
    pub breach: Option<String>,
}

/// All that can be in [`Report::events`].
pub fn events() -> impl Iterator<Item = &'static str> {
    let troubles = CHANGES.iter().map(|it| it.0).chain(LIES.iter().map(|it| it.0));
    Kind::of_repositories().map(Kind::path).chain(troubles)
}

/// Runs these seeds on all cores. `cheat` is added to `recheck_days` behind the check's back.
pub fn simulate(seeds: Range<u64>, cheat: u64) -> Vec<(u64, Report)> {
    seeds.into_par_iter().map(|seed| (seed, run(seed, cheat))).collect()
}

pub fn run(seed: u64, cheat: u64) -> Report {
    let (mut rng, all) = (Rng::with_seed(seed), Vec::from_iter(Kind::of_repositories()));
    // Neighbours in the table often share a signal or a request.
    let kinds = [0, 1].map(|next| all[(2 * seed as usize + next) % all.len()]);
    let (recheck_days, (lie, tell)) = ([0, 0, 2, 3][rng.usize(..4)], LIES[rng.usize(..LIES.len())]);
    let config = Config { clock: Clock::manual(NOW), record: false, ..Config::default() };
    let server = Server::start(config).unwrap();
    for (name, rows) in REPOS {
        let mut state = server.state();
        state.create_repo(name).settings.has_discussions = true;
        state.repo(name).add(Kind::Commits);
        for kind in (0..rows).flat_map(|_| kinds) {
            state.repo(name).add(kind);
            state.clock.advance(7);
        }
    }
    tell(&mut server.state(), &mut rng);
    let mut report = Report { events: vec![kinds[0].path(), kinds[1].path(), lie], breach: None };

    let mut skipping = Mirror::new(&["acme/*"], kinds);
    let days = (recheck_days + cheat).to_string();
    skipping.config.options.read.insert("recheck_days".to_owned(), days);
    let visiting = Mirror::new(&REPOS.map(|(name, _)| name), kinds);
    let allowed = if recheck_days == 0 && lie == MISPLACED { PROBE_DAYS } else { recheck_days };
    let mut unseen_since = BTreeMap::<Row, u64>::new();
    for night in 0.. {
        server.state().clock.advance(DAY - 2 * HOUR);
        for _ in 0..if (1..=NIGHTS_WITH_CHANGES).contains(&night) { 8 } else { 0 } {
            let (name, kind) = (REPOS[rng.usize(..REPOS.len())].0, kinds[rng.usize(..2)]);
            let ((change, apply), mut state) =
                (CHANGES[rng.usize(..CHANGES.len())], server.state());
            let row = rng.choice(state.repo(name).truth(kind)).map(|it| it.handle);
            let is_done = apply(&mut state.repo(name), kind, row) == Some(true);
            report.events.extend(is_done.then_some(change));
        }
        // Half of the changes are too young for a signal to vouch for.
        let pause = if rng.bool() { 2 * HOUR } else { 60 };
        server.state().clock.advance(pause);
        // A day's top ten that fell between two visits is not owed, and an earlier day's stays.
        let today = server.state().clock.now() - DAY + 1;
        let (held, due) = (skipping.sync(&server, 0), visiting.sync(&server, today));
        server.state().clock.advance(2 * HOUR - pause);
        let has_rows = |kind: &Kind| due.iter().any(|(it, _)| it == kind);
        assert!(night > 0 || kinds.iter().all(has_rows), "seed {seed} compares nothing");
        // A feed finds a deleted row by a count, which is not what is skipped.
        let is_whole = |kind: Kind| of(kind).cursor().is_none() && !of(kind).key().contains(&"day");
        let gone = held.difference(&due).filter(|(kind, _)| is_whole(*kind));
        let unseen = due.difference(&held).chain(gone);
        let since = |row: &Row| (row.clone(), unseen_since.get(row).copied().unwrap_or(night));
        unseen_since = BTreeMap::from_iter(unseen.map(since));
        if let Some((row, _)) = unseen_since.iter().find(|(_, since)| night - **since >= allowed) {
            let events = &report.events;
            report.breach = Some(format!(
                "with recheck_days {recheck_days}, night {night} is wrong about {row:?}, after {events:?}"
            ));
        }
        if report.breach.is_some() || (night > NIGHTS_WITH_CHANGES && unseen_since.is_empty()) {
            break;
        }
    }
    report
}

fn of(kind: Kind) -> &'static pz_github_core::Kind {
    pz_github_core::Kind::named(kind.path()).unwrap()
}

struct Mirror {
    home: TempDir,
    config: SyncConfig,
    kinds: [Kind; 2],
}

impl Mirror {
    fn new(targets: &[&str], kinds: [Kind; 2]) -> Self {
        let mut config = SyncConfig::new(targets.iter().map(|it| it.parse().unwrap()));
        config.kinds = kinds.map(|it| it.path().to_owned()).into();
        Self { home: TempDir::new().unwrap(), config, kinds }
    }

    /// Gives its rows afterwards. Those with a day of reading come from `since` on, and without it.
    fn sync(&self, server: &Server, since: i64) -> BTreeSet<Row> {
        let mut options = ClientOptions::new().url(server.url()).concurrency(1);
        options.set("token", Some(TOKEN.to_owned()));
        let (folder, mut run) = (Folder::new(self.home.path()), RunOptions::default());
        run.allow_mass_delete = true;
        sync(&Client::new(&options).unwrap(), &folder, &self.config, &run, &()).unwrap();
        let mut rows = BTreeSet::new();
        for kind in self.kinds {
            let table = folder.table(&TableSpec::of(of(kind))).unwrap();
            let schema = table.schema().unwrap();
            let names = schema.fields().iter().map(|it| it.name().as_str());
            let names = Vec::from_iter(names);
            for batch in table.scan(&Scope::default(), &names).unwrap().map(Result::unwrap) {
                let days = batch
                    .column_by_name("day")
                    .map(|it| it.as_primitive::<TimestampMicrosecondType>());
                let is_wanted =
                    |row: &usize| days.is_none_or(|it| it.value(*row) / 1_000_000 >= since);
                let cell = |name: &str, row| array_value_to_string(&batch[name], row).unwrap();
                let cells =
                    |row| names.iter().filter(|it| **it != "day").map(move |it| cell(it, row));
                rows.extend(
                    (0..batch.num_rows()).filter(is_wanted).map(|row| (kind, cells(row).collect())),
                );
            }
        }
        rows
    }
}
