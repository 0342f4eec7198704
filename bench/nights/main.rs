//! What an organisation's first sync and its nights cost, with GitHub's budgets, response times and
//! secondary limits. `performance` starts it, as a program of its own so that it is an optimised build.

mod host;

use std::time::Duration;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use fake_github::{
    AppKey, Clock, Config, DAY, FIXTURE_START, Kind, SecondaryLimits, Server, ServerTime, TOKEN,
};
use tempfile::TempDir;

use host::Job;

const OWNER: &str = "wide";
const WEEK: usize = 7;
const USER_BUDGET: u64 = 5000;
/// Of an installation with 170 repositories or more.
const APP_BUDGET: u64 = 12_500;
const APP_ID: u64 = 7;
/// The clock skips the response times, and requests share theirs only if they really overlap.
const OVERLAP: Duration = Duration::from_millis(3);

#[derive(Debug, Parser)]
struct Arguments {
    #[arg(value_delimiter = ',')]
    repositories: Vec<u64>,
    #[arg(long, value_delimiter = ',', default_value = "token,app,busy")]
    cases: Vec<Case>,
    /// Makes this program the host of one sync
    #[arg(long, hide = true)]
    host: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Case {
    /// An idle organisation, with a personal token
    Token,
    /// The same with an App, which has a new token each night
    App,
    /// With an App, an organisation in which every kind has rows and a tenth is active
    Busy,
}

/// Of one sync.
#[derive(Clone, Copy, Debug)]
struct Cost {
    requests: u64,
    charged: u64,
    points: u64,
    /// By the server's clock.
    seconds: u64,
    cpu_ms: u64,
    peak_bytes: u64,
}

struct Organization {
    server: Server,
    case: Case,
    repositories: u64,
    job: Job,
    _folder: TempDir,
}

fn main() -> Result<()> {
    let Arguments { repositories, cases, host } = Arguments::parse();
    if let Some(job) = host {
        return host::serve(&serde_json::from_str(&job)?);
    }
    println!("| Repositories | Case | Sync | Requests | Charged | Points | Time | CPU | Memory |");
    println!("|{}", " --- |".repeat(9));
    for size in repositories {
        cases.iter().try_for_each(|&case| Organization::start(size, case)?.play())?;
    }
    Ok(())
}

impl Organization {
    fn start(repositories: u64, case: Case) -> Result<Self> {
        let mut clock = Clock::skipping();
        clock.set(FIXTURE_START);
        let server = Server::start(Config {
            clock,
            record: false,
            budget: Some(if case == Case::Token { USER_BUDGET } else { APP_BUDGET }),
            latency: OVERLAP,
            server_time: Some(ServerTime::default()),
            secondary_limits: Some(SecondaryLimits::default()),
            ..Config::default()
        })?;
        let (folder, url, mut state) = (TempDir::new()?, server.url(), server.state());
        match case {
            Case::Busy => state.generate_busy_organization(OWNER, repositories),
            _ => state.generate_organization(OWNER, repositories, &Kind::BASIC, 3),
        }
        let mut job = Job::new(format!("{OWNER}/*"), folder.path(), url);
        if case == Case::Token {
            job.connect_with("token", TOKEN);
        } else {
            let key = AppKey::generate()?;
            state.accounts.add_app(APP_ID, &key.public_der);
            state.accounts.install_app(APP_ID, 1, OWNER);
            job.connect_with("app_id", APP_ID);
            job.connect_with("private_key", key.pkcs1_pem);
        }
        drop(state);
        Ok(Self { server, case, repositories, job, _folder: folder })
    }

    fn play(mut self) -> Result<()> {
        if self.case == Case::Busy {
            self.job.has_all_kinds = true;
            self.report("All kinds, first", 1)?;
            self.report("A typical night", 1)?;
            self.start_rechecking()?;
            return self.report("The same with `recheck_days: 7`", WEEK);
        }
        self.report("Default kinds, first", 1)?;
        self.report("Idle", 1)?;
        self.start_rechecking()?;
        self.report("Idle with `recheck_days: 7`", WEEK)?;
        self.job.has_all_kinds = true;
        self.report("All other kinds, first", 1)?;
        self.report("All kinds, idle with `recheck_days: 7`", WEEK)
    }

    /// The first such night notes what later ones compare with.
    fn start_rechecking(&mut self) -> Result<()> {
        self.job.recheck_days = WEEK;
        self.night().map(drop)
    }

    /// Prints the mean of some nights, and the highest of their peaks.
    fn report(&self, name: &str, nights: usize) -> Result<()> {
        let costs = (0..nights).map(|_| self.night()).collect::<Result<Vec<_>>>()?;
        let mean = |of: fn(&Cost) -> u64| costs.iter().map(of).sum::<u64>().div_ceil(nights as u64);
        println!(
            "| {} | {:?} | {name} | {} | {} | {} | {:.1} min | {:.1} s | {:.0} MB |",
            self.repositories,
            self.case,
            mean(|it| it.requests),
            mean(|it| it.charged),
            mean(|it| it.points),
            mean(|it| it.seconds) as f64 / 60.0,
            mean(|it| it.cpu_ms) as f64 / 1e3,
            costs.iter().map(|it| it.peak_bytes).max().unwrap_or_default() as f64 / 1e6,
        );
        Ok(())
    }

    fn night(&self) -> Result<Cost> {
        let start = {
            let mut state = self.server.state();
            // Each sync starts at midnight, however long the last one took.
            let midnight = state.clock.now().div_euclid(DAY) * DAY + DAY;
            if self.case == Case::Busy {
                state.play_night(OWNER);
            }
            state.clock.set(midnight);
            midnight
        };
        let (cpu, peak_bytes) =
            self.job.run(|seconds| self.server.state().clock.advance(seconds))?;
        let mut state = self.server.state();
        let traffic = std::mem::take(&mut state.traffic);
        ensure!(traffic.secondary_refusals == 0, "a secondary limit has refused a request");
        Ok(Cost {
            requests: traffic.requests,
            charged: traffic.charged - traffic.queries,
            points: traffic.points,
            seconds: (state.clock.now() - start).try_into()?,
            cpu_ms: cpu.as_millis().try_into()?,
            peak_bytes,
        })
    }
}
