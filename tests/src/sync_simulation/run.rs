//! One seed's nights.

use std::fs;
use std::future::ready;
use std::num::NonZeroU64;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use fake_github::{Clock, Config, DAY, HOUR, Server, TOKEN};
use pz_github_core::{Client, ClientOptions, Deferred, Hooks, Level, Wait};
use pz_github_sync::{
    KindState, RunOptions, SyncConfig, SyncReport, Verification, VerifyOptions, status, sync,
    verify,
};
use tempfile::TempDir;

use super::Open;
use super::crash::{Crash, Crashing};
use super::oracle::{self, Rows};
use super::world::{HIDDEN, World};
use crate::NOW;

const NIGHTS: u32 = 4;
/// A changed credential and a held removal take a night each.
const NIGHTS_TO_HEAL: u32 = 3;
/// Healing takes as long, so nothing may stay unseen for longer.
const RECHECK_DAYS: u32 = 2;

const WEAKER: &str = "a weaker credential";
const OTHER: &str = "another account";
const ANONYMOUS: &str = "no credential";
const KILLED: &str = "a run is killed";
const DAMAGED: &str = "a file is damaged";
const FAULT: &str = "a request fails";
const FULL: &str = "a full sync";
const BUSY: &str = "a change during a sync";
const HELD: &str = "a sync ends incomplete";
const VERIFIED: &str = "all is well, and is verified";
const REREAD: &str = "healed by re-reading";
const HEALED: &str = "healed by ordinary syncs";
pub(super) const TROUBLES: [&str; 12] =
    [WEAKER, OTHER, ANONYMOUS, KILLED, DAMAGED, FAULT, FULL, BUSY, HELD, VERIFIED, REREAD, HEALED];

/// What happened in one seed.
#[derive(Debug)]
pub struct Report {
    pub journal: Vec<String>,
    pub events: Vec<&'static str>,
    pub breach: Option<String>,
}

struct Run<'a> {
    server: Arc<Server>,
    world: Arc<Mutex<World>>,
    open: Open<'a>,
    home: TempDir,
    config: SyncConfig,
    /// Rows that GitHub has had, and those of them that it has ever lacked since.
    known: Rows,
    once_absent: Rows,
}

struct SkipWaits(Arc<Server>, Arc<Mutex<Vec<String>>>);

impl Hooks for SkipWaits {
    fn log(&self, _: Level, context: &str, message: &str) {
        self.1.lock().unwrap().push(format!("  {context}: {message}"));
    }

    fn wait(&self, duration: Duration, _: &str) -> Deferred<Wait> {
        self.0.state().clock.advance(duration.as_secs_f64().ceil() as i64);
        Box::pin(ready(Wait::Over))
    }
}

pub(super) fn seed(seed: u64, open: Open<'_>) -> Report {
    let config = Config { clock: Clock::manual(NOW), slim: true, ..Config::default() };
    let server = Arc::new(Server::start(config).unwrap());
    let mut world = World::new(seed, &mut server.state());
    for (token, login, scopes) in
        [(WEAKER, fake_github::LOGIN, &["read:org"][..]), (OTHER, "other", &["repo", "read:org"])]
    {
        let (accounts, token) = (&mut server.state().accounts, token.replace(' ', "-"));
        accounts.add_token(&token, login);
        accounts.set_scopes(&token, scopes);
    }
    server.state().accounts.set_scopes(TOKEN, &["repo", "read:org", "read:project"]);
    let targets = if world.rng.u8(..3) == 0 { &super::world::REPOS[..] } else { &["acme/*"] };
    let mut config = SyncConfig::new(targets.iter().map(|it| it.parse().unwrap()));
    config.kinds = world.kinds.iter().map(|kind| kind.path().to_owned()).collect();
    config.remove_deleted = world.rng.bool();
    if targets.len() == 1 && seed.is_multiple_of(5) {
        config.options.read.insert("recheck_days".to_owned(), RECHECK_DAYS.to_string());
    }
    world.journal.push(format!("{config:?}"));
    let (world, home) = (Arc::new(Mutex::new(world)), TempDir::new().unwrap());
    let mut run =
        Run { server, world, open, home, config, known: Rows::new(), once_absent: Rows::new() };
    let breach =
        (0..NIGHTS).try_for_each(|night| run.night(night > 0)).and_then(|()| run.heal()).err();
    run.server.state().clear_hook();
    let mut world = run.world();
    Report {
        journal: std::mem::take(&mut world.journal),
        events: std::mem::take(&mut world.events),
        breach,
    }
}

impl Run<'_> {
    fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap()
    }

    /// Whether a trouble strikes tonight, at one chance in `chances`.
    fn strikes(&self, trouble: &'static str, chances: u8) -> bool {
        let mut world = self.world();
        let strikes = world.rng.u8(..chances) == 0;
        strikes.then(|| world.note(trouble, "")).is_some()
    }

    fn client(&self, token: &str, log: Arc<Mutex<Vec<String>>>) -> Client {
        let mut options = ClientOptions::new().url(self.server.url()).concurrency(1);
        options.set("token", Some(token.replace(' ', "-")).filter(|_| token != ANONYMOUS));
        Client::with_hooks(&options, Arc::new(SkipWaits(self.server.clone(), log))).unwrap()
    }

    fn living(&mut self) -> Rows {
        let kinds = self.world().kinds;
        let living = oracle::living(&mut self.server.state(), kinds);
        self.once_absent.extend(self.known.difference(&living).cloned());
        self.known.extend(living.iter().cloned());
        living
    }

    fn current(&self) -> Result<Rows, String> {
        let kinds = self.world().kinds;
        oracle::current(&*(self.open)(self.home.path()), kinds)
    }

    fn night(&mut self, is_troubled: bool) -> Result<(), String> {
        let changes = self.world().rng.u8(..4);
        for _ in 0..changes {
            self.server.state().clock.advance(5 * HOUR);
            self.world.lock().unwrap().change(&mut self.server.state());
            self.living();
        }
        let pause = if self.world().rng.bool() { 2 * HOUR } else { 60 };
        self.server.state().clock.advance(pause);
        let kinds = self.config.chosen_kinds().unwrap();
        let can_be_anonymous = !kinds.iter().any(|it| it.needs_credential());
        let mut tokens = [WEAKER, OTHER, ANONYMOUS]
            .into_iter()
            .filter(|it| *it != ANONYMOUS || can_be_anonymous);
        let token = tokens.find(|it| is_troubled && self.strikes(it, 12)).unwrap_or(TOKEN);
        if is_troubled && self.strikes(DAMAGED, 8) {
            damage(self.home.path(), &mut self.world());
        }
        let has_quirk = is_troubled && self.world().rng.u8(..3) == 0;
        if has_quirk {
            self.world.lock().unwrap().misbehave(&mut self.server.state());
        }
        let is_busy = self.strikes(BUSY, 6);
        let has_faults = self.world().rng.u8(..4) == 0;
        let (world, mut changes_left) = (self.world.clone(), u8::from(is_busy));
        self.server.state().set_hook(move |state, request| {
            let mut world = world.lock().unwrap();
            state.clock.advance(1);
            if changes_left > 0 && world.rng.u8(..6) == 0 {
                changes_left -= 1;
                world.change(state);
            }
            (has_faults && world.rng.u8(..6) == 0).then(|| {
                world.note(FAULT, request.path());
                world.fault(request.graphql.is_some())
            })
        });
        let mut options = RunOptions::default();
        options.full = is_troubled && self.strikes(FULL, 6);
        let is_killed = self.world().rng.u8(..5) == 0;
        let report = self.sync(token, &options, is_killed)?;
        if let Some(report) = report.filter(|it| it.state == KindState::UpToDate && !is_busy) {
            if token == TOKEN && !has_quirk {
                self.world().settle(!has_faults && report.problems.is_empty());
            }
            self.check_status(token, has_quirk)?;
        }
        Ok(())
    }

    /// None if it was killed or refused.
    fn sync(
        &mut self,
        token: &str,
        options: &RunOptions,
        is_killed: bool,
    ) -> Result<Option<SyncReport>, String> {
        let (before, log) = (self.current()?, Arc::default());
        let crash = {
            let rng = &mut self.world().rng;
            let commits_left = if is_killed { rng.i64(0..16) } else { i64::MAX }.into();
            Arc::new(Crash {
                commits_left,
                stores_rows: rng.bool(),
                cancel: options.cancel.clone(),
            })
        };
        let copy = Crashing((self.open)(self.home.path()), crash.clone());
        let report = sync(&self.client(token, Arc::clone(&log)), &copy, &self.config, options, &());
        drop(copy);
        World::behave(&mut self.server.state());
        let requests = std::mem::take(&mut self.server.state().traffic).records;
        let mut world = self.world();
        world.journal.extend(requests.iter().map(|it| {
            let query =
                it.request.graphql.as_ref().map(|it| format!("{:.70} {}", it.query, it.variables));
            format!("  {:?} {} {}", it.status, it.request.path(), query.unwrap_or_default())
        }));
        world.journal.append(&mut log.lock().unwrap());
        world.journal.push(format!(
            "synced with {token}: {:?}\n",
            report.as_ref().map(|it| (it.state, &it.problems))
        ));
        crash.has_struck().then(|| world.note(KILLED, ""));
        report
            .as_ref()
            .is_ok_and(|it| it.state == KindState::Incomplete)
            .then(|| world.note(HELD, ""));
        drop(world);
        let (living, after) = (self.living(), self.current()?);
        // A repository that is hidden twice cannot be told from one that is deleted.
        let times_hidden = self.world().events.iter().filter(|it| **it == HIDDEN).count();
        let may_go = |row: &oracle::Row| {
            self.once_absent.contains(row) || (row.0 == "-/repos" && times_hidden > 1)
        };
        let is_lost = |row: &&_| living.contains(*row) && !may_go(row);
        match before.difference(&after).find(is_lost) {
            Some(row) => Err(format!("a living row was removed: {row:?}")),
            None => Ok(report.ok().filter(|_| !crash.has_struck())),
        }
    }

    fn verify(&self, token: &str) -> Verification {
        let (copy, mut options) = ((self.open)(self.home.path()), VerifyOptions::default());
        options.deep = true;
        verify(&self.client(token, Arc::default()), &*copy, &options, &()).unwrap()
    }

    fn check_status(&mut self, token: &str, has_quirk: bool) -> Result<(), String> {
        let copy = (self.open)(self.home.path());
        let status = status(&*copy, None).unwrap();
        if status.state != KindState::UpToDate {
            return Err(format!("the sync ended well, and status says {:?}", status.problems));
        }
        let (mut found, needs_reading) = (self.verify(token), self.world().needs_reading);
        // A change that the fingerprint does not show may be a day or two away.
        found.differences.retain(|it| self.config.options.read.is_empty() || it.changed.count == 0);
        // The settings are back as they were.
        found.differences.retain(|it| !(has_quirk && it.kind == "-/repos"));
        // A reading cannot vouch for rows that a list hides.
        found.differences.retain(|it| !has_quirk || it.extra.count + it.changed.count > 0);
        // Those have a note that they were not read tonight.
        found.differences.retain(|it| {
            status.problems.iter().all(|noted| (noted.kind, &noted.repo) != (it.kind, &it.repo))
        });
        self.world().note(VERIFIED, "");
        oracle::overclaimed(&*copy, &found, needs_reading).map_or(
            Ok(()),
            |(evidence, difference)| {
                Err(format!("the evidence is '{evidence}', and verify finds {difference:?}"))
            },
        )
    }

    fn heal(&mut self) -> Result<(), String> {
        let needs_reading = self.world().needs_reading;
        self.config.reread_seconds = NonZeroU64::new(DAY as u64).filter(|_| needs_reading);
        let mut problems = Vec::new();
        for night in 1..=NIGHTS_TO_HEAL {
            self.server.state().clock.advance(DAY);
            // A count that was off before it was known can hold a removal back for good.
            let mut options = RunOptions::default();
            options.allow_mass_delete = needs_reading && night == NIGHTS_TO_HEAL;
            let report = self.sync(TOKEN, &options, false)?.ok_or("a sync was refused")?;
            problems = report.problems;
            let is_due = self.config.options.read.is_empty() || night >= RECHECK_DAYS;
            if report.state == KindState::UpToDate && is_due && self.current()? == self.living() {
                let found = self.verify(TOKEN);
                self.world().note(if needs_reading { REREAD } else { HEALED }, "");
                return found
                    .equal
                    .then_some(())
                    .ok_or(format!("values differ: {:?}", found.differences));
            }
        }
        let (current, living) = (self.current()?, self.living());
        Err(format!(
            "no convergence: extra {:?}, missing {:?}, {problems:?}",
            &current - &living,
            &living - &current
        ))
    }
}

/// Deletes, empties or cuts short one of a folder's Parquet files.
fn damage(root: &Path, world: &mut World) {
    fn files(folder: &Path) -> Vec<std::path::PathBuf> {
        let entries = fs::read_dir(folder).into_iter().flatten().map(|it| it.unwrap().path());
        entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
    }
    let mut all = files(root);
    all.retain(|it| {
        let is_of_delta = it.file_name().unwrap().to_string_lossy().starts_with("part-");
        (is_of_delta || root.join(".pz-github").exists())
            && it.extension().is_some_and(|end| end == "parquet")
    });
    all.sort();
    let Some(file) = world.rng.choice(all) else { return };
    let bytes = fs::read(&file).unwrap();
    world.journal.push(format!("  {}", file.display()));
    match world.rng.u8(..3) {
        0 => fs::remove_file(file).unwrap(),
        kept => fs::write(file, &bytes[..bytes.len() / 2 * usize::from(kept - 1)]).unwrap(),
    }
}
