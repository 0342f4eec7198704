//! The last sync's arguments, changed by this one's.

use std::collections::BTreeSet;
use std::num::NonZeroU64;

use anyhow::Result;
use pz_github_core::{Kind, Target, parse_time};
use pz_github_sync::{Destination, Options, RunOptions, SyncConfig};

use crate::args::{Deleted, SyncArgs};
use crate::commands::{entity, kinds_named, time_ago};
use crate::exit::usage;
use crate::options::{OF_PZ, refuse_unused, require_site};

const START_DATE: &str = "start_date";

/// With warnings of what is no longer synced.
pub(super) fn of(
    destination: &dyn Destination,
    given: &Options,
    args: &SyncArgs,
    run: &mut RunOptions,
) -> Result<(SyncConfig, Vec<String>)> {
    let (last, mut given) = (destination.config()?, given.clone());
    let mut config = last.clone().unwrap_or_default();
    if let Some(since) = &args.since {
        given.read.insert(START_DATE.to_owned(), start_date(since, &config));
    }
    // The two names of one option must not both be remembered.
    if let Some(since) = given.read.remove("since") {
        given.read.entry(START_DATE.to_owned()).or_insert(since);
    }
    config.options.overlay(&given);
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
    choose_kinds(&mut config, args)?;
    config.remove_deleted = args.deleted.map_or(config.remove_deleted, |it| it == Deleted::Remove);
    config.synced_at = args.synced_at.unwrap_or(config.synced_at);
    for typed in args.reread.iter().map(|it| it.trim()) {
        match humantime::parse_duration(typed).ok().and_then(|it| NonZeroU64::new(it.as_secs())) {
            Some(seconds) => config.reread_seconds = Some(seconds),
            None if typed.eq_ignore_ascii_case("off") => config.reread_seconds = None,
            None if typed.contains('/') => run.reread.push(entity(typed)?),
            None => {
                return Err(usage!("--reread takes a period such as 30d, off, or owner/repo/kind"));
            }
        }
    }
    let reads = config.chosen_kinds()?.into_iter().map(|kind| config.entities(kind));
    // The library says why it refuses these.
    given.read.retain(|name, _| !OF_PZ.contains(&name.as_str()));
    refuse_unused(&given, &reads.collect::<Result<Vec<_>, _>>()?.concat())?;
    let warnings = last.map(|last| left_out(&last, &config, args)).transpose()?;
    Ok((config, warnings.unwrap_or_default()))
}

/// An age never moves the start forward, so that a pause which is longer than it leaves no gap.
fn start_date(since: &str, last: &SyncConfig) -> String {
    let known = last.options.read.get(START_DATE).and_then(|it| parse_time(it));
    time_ago(since).map_or(since.to_owned(), |time| time.min(known.unwrap_or(time)).to_rfc3339())
}

/// Those that have a read. By default a single repository has no kinds of its owner.
fn synced_kinds(config: &SyncConfig) -> Result<Vec<&'static Kind>> {
    let mut kinds = config.chosen_kinds()?;
    kinds.retain(|kind| config.entities(kind).is_ok_and(|reads| !reads.is_empty()));
    Ok(kinds)
}

fn choose_kinds(config: &mut SyncConfig, args: &SyncArgs) -> Result<()> {
    let is_default = |name: &&String| name.trim().eq_ignore_ascii_case("default");
    let mut others = Vec::from_iter(args.kinds.iter().filter(|it| !is_default(it)).cloned());
    let has_default = others.len() < args.kinds.len();
    if has_default {
        config.kinds.clear();
    }
    others.extend(args.add_kinds.iter().cloned());
    if others.is_empty() && args.drop_kinds.is_empty() {
        return Ok(());
    }
    let mut kinds = kinds_named(&others)?;
    if has_default || args.kinds.is_empty() {
        kinds.extend(synced_kinds(config)?);
    }
    let dropped = kinds_named(&args.drop_kinds)?;
    let kinds = Kind::all().filter(|kind| kinds.contains(kind) && !dropped.contains(kind));
    config.kinds = kinds.map(|kind| kind.name().to_owned()).collect();
    match config.kinds.is_empty() {
        true => Err(usage!("--drop-kinds leaves no kind to sync")),
        false => Ok(()),
    }
}

fn left_out(last: &SyncConfig, config: &SyncConfig, args: &SyncArgs) -> Result<Vec<String>> {
    let (mut kinds, mut warnings) = (synced_kinds(last)?, Vec::new());
    let meant = [config.chosen_kinds()?, kinds_named(&args.drop_kinds)?].concat();
    kinds.retain(|kind| !meant.contains(kind));
    if !kinds.is_empty() {
        let names = Vec::from_iter(kinds.into_iter().map(Kind::name)).join(",");
        warnings.push(format!(
            "--kinds replaces the list, so some kinds are no longer synced and their rows will grow \
             stale; to keep them, sync again with: --add-kinds {names}"
        ));
    }
    let is_covered = |target: &&String| {
        let wildcard = target.split('/').next().map(|owner| format!("{owner}/*"));
        config.targets.iter().any(|it| it == *target || Some(it) == wildcard.as_ref())
    };
    let targets =
        Vec::from_iter(last.targets.iter().filter(|it| !is_covered(it)).cloned()).join(", ");
    if !targets.is_empty() {
        warnings.push(format!("targets replace those of the last sync, so the rows of {targets} stay and are no longer synced"));
    }
    Ok(warnings)
}
