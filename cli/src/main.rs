//! `pz-github`: one more host of the plugin's table. All that it knows of kinds, it learns from
//! `describe`.
//!
//! | Module | Job |
//! |---|---|
//! | `args`, `target`, `settings`, `credentials` | What the user asked for |
//! | `catalog`, `source` | The plugin's description, and a connection to it |
//! | `commands` | `kinds`, `schema`, `check` and `read` |
//! | `output` | The formats of `read`, and where they go |
//! | `sync` | Which feed runs when, and what its rows change |
//! | `folder` | The files of a synced folder |
//! | `disk`, `parquet_writer` | Writing files, for both |
//! | `terminal` | Progress, tables, and text that is safe to show |

mod args;
mod catalog;
mod commands;
mod credentials;
mod disk;
mod exit;
mod folder;
mod local_path;
mod output;
mod parquet_writer;
mod settings;
mod source;
mod sync;
mod target;
mod terminal;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use args::{Args, Command};
use catalog::Catalog;
use exit::Exit;
use settings::Settings;

fn main() -> ExitCode {
    run(Args::parse()).unwrap_or_else(|error| Exit::report(&error)).into()
}

fn run(args: Args) -> Result<Exit> {
    let catalog = Catalog::load()?;
    let settings = Settings::parse(&catalog, args.url.as_deref(), &args.set)?;
    match args.command {
        Command::Kinds => commands::kinds(&catalog),
        Command::Schema { entity } => commands::schema(&catalog, &settings, &entity),
        Command::Check(args) => commands::check(&catalog, settings, &args),
        Command::Read(args) => commands::read(&catalog, &settings, &args),
        Command::Sync(args) => sync::run(&catalog, &settings, &args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "pz-github", &mut script);
            terminal::print(String::from_utf8_lossy(&script).trim_end())?;
            Ok(Exit::Success)
        }
    }
}
