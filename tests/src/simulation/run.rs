//! One seed: some troubled syncs, then calm ones until all has arrived.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock, Mutex};

use fake_github::{AppKey, Caller, State, format_time};
use pz_plugin_abi::ReadSpec;
use serde_json::Value;

use super::oracle::{self, Read, Verdict};
use super::repositories::OWNER;
use super::ways::Pipeline;
use super::world::World;
use super::{Breach, Client, Credential, Scenario, Tally, pick};
use crate::{REPO, Rig};

const APP: u64 = 7;
const INSTALLATION: u64 = 70;
/// Far more than any of these small worlds needs, so that a loop fails and does not hang.
const MOST_REQUESTS: u64 = 3000;
const MOST_CALM_SYNCS: usize = 300;

static APP_KEY: LazyLock<AppKey> = LazyLock::new(|| AppKey::generate().unwrap());

#[derive(Debug)]
pub struct Report {
    pub breach: Option<Breach>,
    pub tally: Tally,
    /// Every change, fault, request and row, in order.
    pub journal: Vec<String>,
}

pub fn run(scenario: Scenario, client: Client) -> Report {
    let mut simulation = Simulation::new(scenario, client);
    let breach = simulation.run().err();
    simulation.with(|world, _| Report {
        breach,
        tally: std::mem::take(&mut world.tally),
        journal: std::mem::take(&mut world.journal),
    })
}

struct Simulation {
    rig: Rig,
    world: Arc<Mutex<World>>,
    client: Client,
    /// The repository's name in the host's configuration, which lags behind renames.
    name: String,
}

impl Simulation {
    fn new(scenario: Scenario, client: Client) -> Self {
        let rig = Rig::new(scenario.server.clone()).with("concurrency", 1);
        let (rig, caller, credential) = match scenario.credential {
            Credential::Anonymous => {
                (rig.with("token", Value::Null), Caller::Anonymous, "anonymous")
            }
            Credential::Token => (rig, Caller::fixture_user(), "token"),
            Credential::App => (as_app(rig), Caller::Installation(INSTALLATION), "App"),
        };
        let mut world = World::new(scenario.clone(), caller, &mut rig.server.state());
        world.journal.push(format!("{:?}", scenario.server));
        world.note("kind", scenario.subject.name);
        world.note("way", scenario.way.name);
        world.note("credential", credential);
        world.note(
            "server",
            if scenario.server.api_v3_prefix { "Enterprise" } else { "github.com" },
        );
        let graphql = scenario.server.graphql;
        for (name, is_on) in [
            ("neighbours out of order", scenario.server.order_jitter > 0),
            ("lists cut short", graphql.cut_after.0 != "timelineItems"),
            ("false ends", graphql.false_ends.is_some()),
        ] {
            world.tally.add("quirk", name, is_on.into());
        }
        if scenario.is_wildcard {
            world.note("wildcard", scenario.subject.name);
        }
        if scenario.subject.needs_credential {
            world.note("cursors", if graphql.offset_cursors { "offsets" } else { "positions" });
            if scenario.server.budget.and(graphql.budget).is_some() {
                world.note("server", "small budget of points");
            }
        }
        let world = Arc::new(Mutex::new(world));
        let hooked = world.clone();
        (rig.server.state())
            .set_hook(move |state, request| hooked.lock().unwrap().before_request(state, request));
        Self { rig, world, client, name: REPO.to_owned() }
    }

    /// Locks in the same order as the hook.
    fn with<T>(&self, act: impl FnOnce(&mut World, &mut State) -> T) -> T {
        let mut state = self.rig.server.state();
        act(&mut self.world.lock().unwrap(), &mut state)
    }

    fn run(&mut self) -> Verdict {
        let (mut pipeline, syncs) =
            self.with(|world, _| ((world.scenario.way.begin)(world), world.scenario.syncs));
        for _ in 0..syncs {
            self.sync(&mut *pipeline)?;
        }
        self.with(|world, state| {
            world.is_calm = true;
            world.mend(state);
            world.journal.push("calm".to_owned());
            state.clock.advance(world.scenario.settle_seconds.max(world.scenario.listing_lag) + 3);
        });
        let mut arrival = Ok(());
        for _ in 0..MOST_CALM_SYNCS {
            // In a calm, only a cap excuses a failure, and it will not go away.
            let Some(read) = self.sync(&mut *pipeline)? else { return Ok(()) };
            arrival = self.with(|world, _| pipeline.check_arrival(world, &read));
            if arrival.is_ok() {
                break;
            }
        }
        arrival
    }

    /// None if the read has failed, with an excuse.
    fn sync(&mut self, pipeline: &mut dyn Pipeline) -> Verdict<Option<Read>> {
        let read = self.read(pipeline);
        self.with(|world, _| {
            journal(world, &read);
            world.had_a_query_refused = read.records.iter().any(oracle::is_refused_query);
            world.trouble.incomplete = read.delivery.incomplete().collect();
            oracle::check_any(world, &read)?;
            match &read.delivery.error {
                None => {
                    world.note(
                        "read",
                        if world.is_calm { "succeeded in a calm" } else { "succeeded" },
                    );
                    pipeline.commit(world, &read).map(|()| Some(read))
                }
                Some(error) => {
                    let excuse = oracle::excuse(world, &read, error)?;
                    world.note("read", "failed");
                    world.note("failure", excuse);
                    pipeline.salvage(world, &read);
                    Ok(None)
                }
            }
        })
    }

    fn read(&mut self, pipeline: &mut dyn Pipeline) -> Read {
        let mut state = self.rig.server.state();
        let mut world = self.world.lock().unwrap();
        world.before_read(&mut state);
        let (start, name) = (state.clock.now(), state.repo(REPO).full_name());
        if name != self.name && world.chooses("the new name", 2) {
            self.name = name;
        }
        let spec = plain_read(&mut world, &self.name);
        let mut spec = pipeline.next(&mut world, spec, start);
        if let Some(date) = world.start_date {
            world.note("option", "start_date");
            spec = spec.option("start_date", format_time(date));
        }
        let is_troubled = !world.is_calm && world.scenario.has_faults;
        let max_wait = (is_troubled && world.chooses("max_wait_seconds", 12))
            .then(|| pick(&mut world.rng, &[0, 90]));
        let reserve = world.chooses("reserve_requests", 8).then_some(2);
        let kill_after = (is_troubled && world.chooses("kill", 6)).then(|| world.rng.u64(..12));
        world.journal.push(format!("{start} read {}", describe(&spec)));
        let scenario = world.scenario.clone();
        drop((world, state));

        self.rig.options["max_wait_seconds"] = max_wait.into();
        self.rig.options["reserve_requests"] = reserve.into();
        self.rig.host.events().requests_until_kill = kill_after.or(Some(MOST_REQUESTS));
        let delivery = (self.client)(&self.rig, &scenario, &spec);
        let (records, end) = (self.rig.traffic().records, self.rig.server.state().clock.now());
        let is_killed =
            kill_after.is_some() && self.rig.host.events().requests_until_kill == Some(0);
        Read { spec, start, end, is_killed, max_wait, delivery, records, skipped: self.skipped() }
    }

    /// The repositories that the warnings since the last call name as skipped.
    fn skipped(&self) -> BTreeSet<u64> {
        let warnings = std::mem::take(&mut *self.rig.host.events()).warnings();
        let names =
            warnings.iter().filter_map(|it| it.split_once("skipping ")?.1.split(':').next());
        names.map(|name| self.rig.server.state().repo(name).id()).collect()
    }
}

fn as_app(rig: Rig) -> Rig {
    rig.server.state().accounts.add_app(APP, &APP_KEY.public_der);
    rig.server.state().accounts.install_app(APP, INSTALLATION, OWNER);
    rig.with("token", Value::Null).with("app_id", APP).with("private_key", &*APP_KEY.pkcs1_pem)
}

fn plain_read(world: &mut World, repository: &str) -> ReadSpec {
    let subject = world.scenario.subject;
    let mut columns = [&[subject.key, subject.marker], subject.times].concat();
    columns.extend(subject.family.as_ref().map(|family| family.column));
    let is_wildcard = world.scenario.is_wildcard;
    columns
        .extend(matches!(subject.name, "pulls/reviews" | "pulls/conversation").then_some("author"));
    columns.extend((is_wildcard || world.chooses("repo_id", 4)).then_some("repo_id"));
    let repository = if is_wildcard { &format!("{OWNER}/*") } else { repository };
    let most = world.scenario.per_page;
    let per_page = if world.chooses("other pages", 8) {
        world.rng.usize(most.div_ceil(2)..=most)
    } else {
        most
    };
    let mut spec = ReadSpec::named(format!("{repository}/{}", subject.name))
        .option("columns", columns)
        .option("per_page", per_page);
    if !subject.times.is_empty() {
        spec = spec.option("settle_seconds", world.scenario.settle_seconds);
    }
    spec.batch_rows = world.chooses("batch_rows", 3).then(|| world.rng.u64(1..8));
    (subject.options)(spec, &world.scenario)
}

/// Without the token, whose ETags depend on the server's port.
fn describe(spec: &ReadSpec) -> String {
    let mut spec = spec.clone();
    spec.prior_token = spec.prior_token.map(|_| "...".to_owned());
    serde_json::to_string(&spec).unwrap()
}

fn journal(world: &mut World, read: &Read) {
    world.tally.add("total", "requests", read.records.len() as u64);
    world.tally.add("total", "rows", read.delivery.rows.len() as u64);
    if read.delivery.partitions > 1 {
        world.note("read", "in partitions");
    }
    world.tally.add("total", "repositories skipped", read.skipped.len() as u64);
    let queries = read.records.iter().filter_map(|record| record.request.graphql.as_ref());
    let follow_ups = queries.filter(|body| body.variables.get("id0").is_some());
    world.tally.add("total", "follow-ups", follow_ups.count() as u64);
    let statuses: Vec<_> = read.records.iter().map(|it| it.status.unwrap_or_default()).collect();
    world.journal.push(format!("statuses {statuses:?}"));
    let rows = read.delivery.rows.iter();
    world
        .journal
        .extend(rows.map(|((repository, key), fact)| format!("row {repository} {key} {fact:?}")));
}
