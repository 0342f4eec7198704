//! `read`: one entity to the screen, a pipe or a file.

use std::path::Path;

use anyhow::Result;
use arrow_array::RecordBatch;
use pz_github_core::{Entity, Error, Kind, ReadOptions, did_you_mean};
use pz_github_sync::Options;

use crate::args::ReadArgs;
use crate::connection::Connection;
use crate::exit::{Exit, usage};
use crate::options::{of_only_read, require_site};
use crate::output::{Encoder, Format, Output};
use crate::state_file::StateFile;
use crate::terminal::{Meter, counted, say};

const TABLE_ROWS: u64 = 20;

pub(crate) fn read(options: &Options, args: &ReadArgs) -> Result<Exit> {
    let entity = super::entity(&args.entity)?;
    require_site(options, entity.target())?;
    let read_options = narrowed(of_only_read(options, &entity)?, entity.kind(), args)?;

    let path = args.output.as_deref().filter(|path| *path != Path::new("-"));
    // First, since it refuses an address that must not be quoted.
    let mut output = Output::open(path)?;
    let format = args.format.map(Ok).or(path.map(Format::of_file)).transpose()?;
    let is_terminal = output.is_terminal();
    let format = format.unwrap_or(if is_terminal { Format::Table } else { Format::Jsonl });
    if is_terminal && format.is_binary() {
        return Err(usage!("that format is not for a terminal; add -o FILE, or a pipe"));
    }
    let state =
        args.state.as_deref().map(|it| StateFile::open(it, entity.kind(), path)).transpose()?;
    let is_preview = format == Format::Table && args.limit.is_none() && state.is_none();
    let read_options = match &state {
        Some(state) => state.resume(read_options)?,
        None => read_options.limit(args.limit.or(is_preview.then_some(TABLE_ROWS))),
    };
    if read_options.feed == Some(true) && state.is_none() {
        say("warning: the feed's position is not kept; add --state FILE");
    }
    if read_options.feed.is_none()
        && read_options.max_requests.or(read_options.max_seconds).is_some()
    {
        return Err(usage!(
            "max_requests and max_seconds need a position to go on from; add --state FILE"
        ));
    }
    let advise = |error| state.iter().fold(error, |error, state| state.explain(error));

    let meter = Meter::start(!is_terminal || format == Format::Table);
    let connection = Connection::new(options, meter)?;
    connection.require_credential_for(entity.kind())?;
    let mut reader = connection.read(&entity, &read_options).map_err(advise)?;
    let mut encoder = Encoder::new(format, reader.schema(), &output, !args.no_csv_guard)?;
    let batches = reader.by_ref().map(|batch| batch.map_err(advise));
    let copied = copy(&connection, &entity, batches, &mut encoder, &mut output);
    connection.meter.end();
    copied?;
    let (last_bytes, left_out) = encoder.finish()?;
    output.write(&last_bytes)?;
    output.finish()?;
    let is_behind = state.is_some() && !reader.is_caught_up();
    state.map_or(Ok(()), |state| state.save(reader.checkpoint()))?;

    let stats = reader.stats();
    // In a pipe, the screen belongs to the program at the other end.
    if is_terminal || path.is_some() {
        let (rows, requests) = (counted(stats.rows, "row"), counted(stats.requests, "request"));
        let place = path.map(|path| format!(" in {}", path.display())).unwrap_or_default();
        say(format_args!("{entity}: {rows}{place}, {requests}"));
    }
    if is_preview && stats.rows == TABLE_ROWS {
        say(format_args!(
            "A table stops at {TABLE_ROWS} rows; for more, add --limit N or -o FILE."
        ));
    }
    if !left_out.is_empty() {
        let columns = counted(left_out.len() as u64, "more column");
        say(format_args!("No room for {columns}; choose with --columns: {}", left_out.join(",")));
    }
    if is_behind {
        say("There is more to read; run it again to go on.");
    }
    Ok(if is_behind { Exit::Behind } else { Exit::Success })
}

/// Applies `--since` and `--columns`.
fn narrowed(mut options: ReadOptions, kind: &Kind, args: &ReadArgs) -> Result<ReadOptions> {
    if let Some(since) = &args.since {
        if kind.cursor().is_none() {
            return Err(usage!("{} has no cursor to compare with; leave out --since", kind.name()));
        }
        let start = super::time_ago(since);
        if start.is_some() && args.state.is_some() {
            return Err(usage!(
                "an age would skip what changed during a longer pause; with --state, give --since a date"
            ));
        }
        options.set("start_date", start.map_or(since.clone(), |it| it.to_rfc3339()));
    }
    let known = || kind.columns().map(|column| column.name);
    let mut columns = Vec::new();
    for name in args.columns.iter().map(|name| name.trim().to_lowercase()) {
        if !known().any(|it| it == name) {
            let (kind, guess) = (kind.name(), did_you_mean(&name, known()));
            return Err(usage!(
                "{kind} has no column '{name}'; `pz-github schema {kind}` lists them{guess}"
            ));
        }
        if !columns.contains(&name) {
            columns.push(name);
        }
    }
    // The one brings in opt-in columns, and the other sets the order.
    Ok(if columns.is_empty() { options } else { options.columns(&columns).select(&columns) })
}

fn copy(
    connection: &Connection,
    entity: &Entity,
    batches: impl Iterator<Item = Result<RecordBatch, Error>>,
    encoder: &mut Encoder,
    to: &mut Output,
) -> Result<()> {
    for batch in batches {
        let batch = batch.map_err(|error| connection.explain(error))?;
        connection.meter.add(entity, batch.num_rows() as u64, 0);
        to.write(&encoder.encode(batch)?)?;
    }
    Ok(())
}
