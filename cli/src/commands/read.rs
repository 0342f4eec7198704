//! `read`: one entity to the screen, a pipe or a file.

use std::path::Path;

use anyhow::Result;
use pz_plugin_abi::client::Reader;
use pz_plugin_abi::{KindInfo, ReadSpec};

use crate::args::ReadArgs;
use crate::catalog::{Catalog, did_you_mean};
use crate::exit::{Exit, usage};
use crate::local_path::refuse_address;
use crate::output::{Destination, Encoder, Format};
use crate::settings::Settings;
use crate::source::Source;
use crate::target::Target;
use crate::terminal::{Meter, counted, say};

const TABLE_ROWS: u64 = 20;

pub(crate) fn read(catalog: &Catalog, settings: &Settings, args: &ReadArgs) -> Result<Exit> {
    let (target, kind) = Target::parse_entity(&args.entity, catalog, settings)?;
    let mut spec = narrowed(settings.spec(&target, kind), kind, args)?;
    settings.refuse_unused(&[(kind, &spec)])?;

    let path = args.output.as_deref().filter(|path| *path != Path::new("-"));
    path.map_or(Ok(()), |path| refuse_address("-o", path))?;
    let format = args.format.map(Ok).or(path.map(Format::of_file)).transpose()?;
    let mut destination = Destination::open(path)?;
    let is_terminal = destination.is_terminal();
    let format = format.unwrap_or(if is_terminal { Format::Table } else { Format::Jsonl });
    if is_terminal && format.is_binary() {
        return Err(usage!("that format is not for a terminal; add -o FILE, or a pipe"));
    }
    let is_preview = format == Format::Table && args.limit.is_none();
    spec.limit = args.limit.or(is_preview.then_some(TABLE_ROWS));

    let meter = Meter::start(!is_terminal || format == Format::Table);
    let source = Source::connect(catalog, settings, meter)?;
    source.vet(kind, &spec)?;
    let reader = source.open(&spec)?;
    let mut encoder = Encoder::new(format, reader.schema(), &destination, !args.no_csv_guard)?;
    let copied = copy(&source, &reader, &mut encoder, &mut destination);
    source.meter.end();
    copied?;
    let (last_bytes, left_out) = encoder.finish()?;
    destination.write(&last_bytes)?;
    destination.finish()?;

    let stats = reader.stats()?;
    // In a pipe, the screen belongs to the program at the other end.
    if is_terminal || path.is_some() {
        let (rows, requests) = (counted(stats.rows, "row"), counted(stats.requests, "request"));
        let place = path.map(|path| format!(" in {}", path.display())).unwrap_or_default();
        say(format_args!("{}: {rows}{place}, {requests}", spec.name));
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
    Ok(Exit::Success)
}

/// Applies `--since` and `--columns`.
fn narrowed(mut spec: ReadSpec, kind: &KindInfo, args: &ReadArgs) -> Result<ReadSpec> {
    if let Some(since) = &args.since {
        if kind.cursor.is_none() {
            return Err(usage!("{} has no cursor to compare with; leave out --since", kind.name));
        }
        spec = spec.option("start_date", since.as_str());
    }
    let known = || kind.columns.iter().map(|column| column.name.as_str());
    let mut columns = Vec::new();
    for name in args.columns.iter().map(|name| name.trim().to_lowercase()) {
        if !known().any(|it| it == name) {
            let (kind, guess) = (&kind.name, did_you_mean(&name, known()));
            return Err(usage!(
                "{kind} has no column '{name}'; {guess}`pz-github schema {kind}` lists them"
            ));
        }
        if !columns.contains(&name) {
            columns.push(name);
        }
    }
    if !columns.is_empty() {
        // The option brings in opt-in columns, and the field sets the order.
        spec = spec.option("columns", columns.clone());
        spec.columns = Some(columns);
    }
    Ok(spec)
}

fn copy(
    source: &Source,
    reader: &Reader,
    encoder: &mut Encoder,
    to: &mut Destination,
) -> Result<()> {
    while let Some(batch) = reader.next_batch().map_err(|error| source.explain(&error))? {
        source.meter.add_rows(batch.num_rows());
        to.write(&encoder.encode(batch)?)?;
    }
    Ok(())
}
