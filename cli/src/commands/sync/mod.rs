//! `sync`: the run, its progress and its summary.

mod config;
mod dry_run;

use anyhow::Result;
use indicatif::HumanCount;
use pz_github_sync::{
    Error, Event, KindReport, KindState, Observer, Options, ProblemKind, RunOptions, SyncReport,
};

use crate::args::SyncArgs;
use crate::connection::Connection;
use crate::exit::Exit;
use crate::options::to_keep;
use crate::terminal::{Meter, listing, print_json, problem_lines, say, state_of};

pub(crate) fn sync(given: &Options, args: &SyncArgs) -> Result<Exit> {
    let (destination, mut options) = (
        crate::destination::open(&args.to, args.schema.as_deref(), args.format)?,
        RunOptions::default(),
    );
    let (mut config, warnings) = config::of(&*destination, given, args, &mut options)?;
    let connection = Connection::new(&config.options, Meter::start(true))?;
    if !config.kinds.is_empty() {
        config
            .chosen_kinds()?
            .into_iter()
            .try_for_each(|kind| connection.require_credential_for(kind))?;
    }
    config.options = to_keep(&config.options)?;
    (options.full, options.max_time, options.allow_mass_delete, options.cancel) =
        (args.full, args.max_time, args.allow_mass_delete, connection.cancel.clone());

    let client = &connection.client;
    let exit = if args.dry_run {
        let estimate =
            pz_github_sync::estimate(client, &*destination, &config, &options, &connection);
        dry_run::show(&connection.conclude(estimate)?, &connection, args.json)?
    } else {
        let report = pz_github_sync::sync(client, &*destination, &config, &options, &connection);
        summarize(&connection.conclude(report)?, args.json)?
    };
    // Last, where a person looks.
    warnings.iter().for_each(|warning| say(format_args!("warning: {warning}")));
    Ok(exit)
}

impl Connection {
    /// Ends the progress of a call of the library, and words its error for this program.
    pub(super) fn conclude<T>(&self, result: Result<T, Error>) -> Result<T> {
        self.meter.end();
        result.map_err(|error| match error {
            Error::GitHub(error) if error.kind != pz_github_core::ErrorKind::InvalidConfig => {
                self.explain(error)
            }
            error => error.into(),
        })
    }
}

impl Observer for Connection {
    fn event(&self, event: Event<'_>) {
        match event {
            Event::Started(entity) => self.meter.begin(entity),
            Event::Planned { repositories } => self.meter.plan(repositories),
            Event::Advanced { entity, rows, repositories } => {
                self.meter.add(entity, rows, repositories)
            }
            Event::Ended(entity) => self.meter.finish(entity),
            Event::NeedsCredential(note) => {
                self.meter.say(format_args!("note: {note}; {}", self.how_to_sign_in()));
            }
            Event::Note(note) => self.meter.say(format_args!("note: {note}")),
            Event::Warning(warning) => self.meter.say(format_args!("warning: {warning}")),
            Event::Failed(Error::GitHub(error)) => {
                self.meter.say(format_args!("error: {}", self.explain(error.clone())));
            }
            Event::Failed(error) => self.meter.say(format_args!("error: {error}")),
            _ => {}
        }
    }
}

fn summarize(report: &SyncReport, is_json: bool) -> Result<Exit> {
    let header = ["KIND", "ROWS READ", "DROPPED", "REQUESTS", "STATE"].map(String::from);
    let row = |kind: &KindReport| {
        let [rows, removed, requests] = [kind.rows_read, kind.removed, kind.requests.total()]
            .map(|it| HumanCount(it).to_string());
        let deleted = Some(kind.deleted).filter(|deleted| *deleted > kind.removed);
        let deleted = deleted.map(|it| format!("; {} now in _deletions", HumanCount(it)));
        let state = state_of(kind.kind, &report.problems).to_owned() + &deleted.unwrap_or_default();
        [kind.kind.to_owned(), rows, removed, requests, state]
    };
    listing([header].into_iter().chain(report.kinds.iter().map(row))).lines().for_each(say);
    // The others were told when they were met.
    let is_news = |kind| kind >= ProblemKind::NeverRead && kind != ProblemKind::Failed;
    problem_lines(report.problems.iter().filter(|it| is_news(it.problem))).iter().for_each(say);
    if is_json {
        print_json(report)?;
    }
    Ok(match report.state {
        _ if report.interrupted => Exit::Interrupted,
        KindState::UpToDate => Exit::Success,
        KindState::Failed => Exit::Failure,
        _ => Exit::Behind,
    })
}
