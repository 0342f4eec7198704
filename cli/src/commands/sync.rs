//! `sync`: this run's arguments over the remembered ones, and the summary.

use std::collections::BTreeSet;

use anyhow::Result;
use indicatif::HumanCount;
use pz_github_core::Target;
use pz_github_sync::{
    Destination, Error, Event, KindReport, KindState, Observer, Options, ProblemKind, RunOptions,
    SyncConfig, SyncReport,
};

use crate::args::SyncArgs;
use crate::connection::Connection;
use crate::destination;
use crate::exit::{Exit, usage};
use crate::options::{refuse_unused, require_site, to_keep};
use crate::terminal::{Meter, listing, say};

pub(crate) fn sync(given: &Options, args: &SyncArgs) -> Result<Exit> {
    let destination = &*destination::open(&args.to, args.schema.as_deref(), args.format)?;
    let mut config = config(destination, given, args)?;
    let connection = Connection::new(&config.options, Meter::start(true))?;
    if !config.kinds.is_empty() {
        config
            .chosen_kinds()?
            .into_iter()
            .try_for_each(|kind| connection.require_credential_for(kind))?;
    }
    config.options = to_keep(&config.options)?;

    let mut options = RunOptions::default();
    (options.full, options.max_time, options.cancel) =
        (args.full, args.max_time, connection.cancel.clone());
    let report =
        pz_github_sync::sync(&connection.client, destination, &config, &options, &connection);
    connection.meter.end();
    match report {
        Ok(report) => Ok(summarize(&report)),
        Err(Error::GitHub(error)) if error.kind != pz_github_core::ErrorKind::InvalidConfig => {
            Err(connection.explain(error))
        }
        Err(error) => Err(error.into()),
    }
}

/// The last sync's arguments, changed by this one's.
fn config(destination: &dyn Destination, given: &Options, args: &SyncArgs) -> Result<SyncConfig> {
    let mut config = destination.config()?.unwrap_or_default();
    config.options.overlay(given);
    if !args.targets.is_empty() {
        let targets =
            args.targets.iter().map(|typed| typed.parse()).collect::<Result<Vec<Target>, _>>()?;
        targets.iter().try_for_each(|target| require_site(&config.options, target))?;
        config.targets = Vec::from_iter(BTreeSet::from_iter(targets.iter().map(Target::to_string)));
    }
    if config.targets.is_empty() {
        return Err(usage!(
            "{destination} has no sync to repeat; name a target, such as owner/repo"
        ));
    }
    if !args.kinds.is_empty() {
        config.kinds =
            super::kinds_named(&args.kinds)?.iter().map(|it| it.name().to_owned()).collect();
    }
    let reads = config.chosen_kinds()?.into_iter().map(|kind| config.entities(kind));
    let mut given = given.clone();
    // The library says why it refuses these.
    given.read.retain(|name, _| !["entity", "cursor_type"].contains(&name.as_str()));
    refuse_unused(&given, &reads.collect::<Result<Vec<_>, _>>()?.concat())?;
    Ok(config)
}

impl Observer for Connection {
    fn event(&self, event: Event<'_>) {
        match event {
            Event::Started(entity) => self.meter.begin(entity),
            Event::Advanced { rows, .. } => self.meter.add_rows(rows),
            Event::Note(note) if note.ends_with("need a credential") => {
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

fn summarize(report: &SyncReport) -> Exit {
    let header = ["KIND", "ROWS READ", "DROPPED", "REQUESTS", "STATE"].map(String::from);
    let row = |kind: &KindReport| {
        let [rows, removed, requests] = [kind.rows_read, kind.removed, kind.requests.total()]
            .map(|it| HumanCount(it).to_string());
        let worst =
            report.problems.iter().filter(|it| it.kind == kind.kind).map(|it| it.problem).max();
        [kind.kind.to_owned(), rows, removed, requests, state(worst).to_owned()]
    };
    listing([header].into_iter().chain(report.kinds.iter().map(row))).lines().for_each(say);
    let mut said = BTreeSet::new();
    for problem in report.problems.iter().filter(|it| it.problem >= ProblemKind::NeverRead) {
        let (repo, message, remedy) =
            (&problem.repo, &problem.message, problem.remedy.as_deref().unwrap_or_default());
        let line = match problem.problem {
            ProblemKind::Behind => remedy.replacen("to go", "To go", 1),
            ProblemKind::NotVisible => format!("warning: {repo} {message}; {remedy}"),
            ProblemKind::Failed | ProblemKind::UnreadableItem => continue,
            _ => format!("warning: {repo}/{} {message}", problem.kind),
        };
        said.insert(line.clone()).then(|| say(line));
    }
    match report.state {
        _ if report.interrupted => Exit::Interrupted,
        KindState::UpToDate => Exit::Success,
        KindState::Failed => Exit::Failure,
        _ => Exit::Behind,
    }
}

fn state(worst: Option<ProblemKind>) -> &'static str {
    match worst {
        Some(ProblemKind::Failed) => "failed",
        Some(ProblemKind::Behind) => "behind",
        Some(ProblemKind::NotVisible) => "a repository is not visible",
        Some(ProblemKind::Unreadable) => "a repository cannot be read",
        Some(ProblemKind::UnreadableItem) => "an item cannot be read",
        _ => "up to date",
    }
}
