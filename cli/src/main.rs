//! `pz-github`: arguments, credentials, the terminal and signals, around `pz_github_core` and
//! `pz_github_sync`.

mod args;
mod commands;
mod connection;
mod credentials;
mod destination;
mod exit;
mod options;
mod output;
mod signals;
mod state_file;
mod terminal;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use args::{Args, Command};
use exit::Exit;

fn main() -> ExitCode {
    // At a limit on file size, this signal would end the program without a word. Now the write fails.
    #[cfg(unix)]
    let _ = nix::sys::signal::SigSet::from(nix::sys::signal::SIGXFSZ).thread_block();
    run(Args::parse()).unwrap_or_else(|error| Exit::report(&error)).into()
}

fn run(args: Args) -> Result<Exit> {
    if args.verbose {
        terminal::log_requests();
    }
    let options = options::parse(args.url.as_deref(), &args.set)?;
    match args.command {
        Command::Kinds { json } => commands::kinds(json),
        Command::Schema { entity, json } => commands::schema(&entity, json),
        Command::Check(args) => commands::check(options, &args),
        Command::Read(args) => commands::read(&options, &args),
        Command::Sync(args) => commands::sync(&options, &args),
        Command::Copy(args) => commands::copy(&args),
        Command::Status(args) => commands::status(&args),
        Command::Verify(args) => commands::verify(&options, &args),
        Command::Forget(args) => commands::forget(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "pz-github", &mut script);
            terminal::print(String::from_utf8_lossy(&script).trim_end())?;
            Ok(Exit::Success)
        }
    }
}
