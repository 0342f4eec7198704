//! `sync`: a plan of reads, which take turns to bring their kinds up to date.

mod alarm;
mod full;
mod pending;
mod plan;
mod schedule;
mod summary;
mod turn;

use anyhow::Result;

use crate::args::SyncArgs;
use crate::catalog::Catalog;
use crate::exit::Exit;
use crate::folder::{Folder, Shelf};
use crate::local_path::refuse_address;
use crate::settings::Settings;
use crate::source::Source;
use crate::terminal::{Meter, say};
use plan::{KindPlan, Plan};
use schedule::Clock;
use summary::Tally;

/// One kind in this run.
struct Job<'a> {
    plan: &'a KindPlan<'a>,
    /// None if it could not be opened.
    shelf: Option<Shelf<'a>>,
    tally: Tally,
}

pub(crate) fn run(catalog: &Catalog, given: &Settings, args: &SyncArgs) -> Result<Exit> {
    refuse_address("--to", &args.to)?;
    let clock = Clock::start(args.max_time);
    let (folder, last) = Folder::find(&args.to)?.unzip();
    let mut recipe = plan::recipe(catalog, last.clone(), given, args)?;
    let source = Source::connect(catalog, &recipe.options, Meter::start(true))?;
    let plan = Plan::new(catalog, &source, &recipe, given)?;
    let found = plan.try_new_targets(&source, last.as_ref(), &clock);
    source.meter.end();
    found?;

    let folder = folder.map_or_else(|| Folder::create(&args.to), Ok)?;
    recipe.options = recipe.options.to_keep()?;
    folder.remember(&recipe)?;
    let job = |plan| {
        let mut tally = Tally::default();
        let shelf = open_shelf(&folder, plan, args.full).map_err(|it| tally.fail(&source, &it));
        Job { plan, shelf: shelf.ok(), tally }
    };
    let mut jobs: Vec<_> = plan.kinds.iter().map(job).collect();
    schedule::run(&source, &mut jobs, &clock);
    source.meter.end();
    Ok(summary::report(&source, &jobs, &args.to))
}

fn open_shelf<'a>(folder: &'a Folder, plan: &KindPlan<'a>, is_full: bool) -> Result<Shelf<'a>> {
    let mut shelf = Shelf::open(folder, plan.kind, plan.schema.clone())?;
    if is_full {
        full::begin(&mut shelf, plan)?;
    } else if shelf.schema.fields() != plan.schema.fields() {
        say(format_args!("note: {} keeps its columns until a sync with --full", plan.kind.name));
    }
    Ok(shelf)
}
