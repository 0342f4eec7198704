//! Runs the fake server until it is killed.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use fake_github::{
    Clock, Config, GraphqlConfig, Kind, Lifelike, SecondaryLimits, Server, ServerTime, State,
    format_time,
};

/// A stand-in for GitHub's REST and GraphQL APIs on 127.0.0.1. Prints its URL once it is ready.
///
/// Serves fixture/repo, sample/repo and the failing fixture/force-* repositories, anonymously or
/// with the token "fixture-test-token".
#[derive(Debug, Parser)]
#[command(name = "fake-github", version)]
struct Arguments {
    /// The port to listen on; 0 takes any free one
    #[arg(long, default_value_t = 0)]
    port: u16,
    /// Serve each recorded NAME.json in this folder as the repository recorded/NAME
    #[arg(long, value_name = "DIR")]
    replay: Option<PathBuf>,
    /// Add a repository with ROWS rows of each kind; can be repeated
    #[arg(long, value_name = "OWNER/NAME=ROWS", value_parser = name_and_rows)]
    generate: Vec<(String, u64)>,
    /// Add a repository with PULLS pulls, with their reviews and commits; can be repeated
    #[arg(long, value_name = "OWNER/NAME=PULLS", value_parser = name_and_rows)]
    generate_pulls: Vec<(String, u64)>,
    /// Add an organisation with REPOS repositories of three rows of each kind; can be repeated
    #[arg(long, value_name = "LOGIN=REPOS", value_parser = login_and_repos)]
    generate_org: Vec<(String, u64)>,
    /// Add an organisation with REPOS repositories in which every kind has rows; can be repeated
    #[arg(long, value_name = "LOGIN=REPOS", value_parser = login_and_repos)]
    generate_busy_org: Vec<(String, u64)>,
    /// Play a typical day of this organisation for each line of the standard input, and print the
    /// time that it ends
    #[arg(long, value_name = "LOGIN", conflicts_with = "play_days")]
    play_nights: Option<String>,
    /// Serve the git repository at PATH, to git and through the API; can be repeated
    #[arg(long, value_name = "OWNER/NAME=PATH", value_parser = name_and_path)]
    git: Vec<(String, PathBuf)>,
    /// Add the organisation acme, with its git repositories in DIR, and stop the clock where its
    /// history ends
    #[arg(long, value_name = "DIR")]
    lifelike: Option<PathBuf>,
    /// The length of acme's history
    #[arg(long, default_value_t = 26, requires = "lifelike", value_parser = clap::value_parser!(u16).range(1..=520))]
    weeks: u16,
    /// Play acme's next day for each line of the standard input, and print the time that it ends
    #[arg(long, requires = "lifelike")]
    play_days: bool,
    /// Add the organisation awkward, whose lists are out of order, capped or switched off
    #[arg(long)]
    awkward: bool,
    /// The least time to each response. The server's own work counts towards it
    #[arg(long, value_name = "MS", default_value_t = 0)]
    latency_ms: u64,
    /// Requests, and GraphQL points, an hour for each caller, anonymous ones too
    #[arg(long, value_name = "REQUESTS", default_value_t = 1_000_000)]
    budget: u64,
    /// Take time for each answer by its size, and answer 502 to a query that takes over 10 s
    #[arg(long)]
    server_time: bool,
    /// Move the clock ahead by that time, in place of sleeping
    #[arg(long, requires = "server_time")]
    skip_time: bool,
    /// Enforce GitHub's secondary rate limits
    #[arg(long)]
    secondary_limits: bool,
    /// Never compress responses
    #[arg(long)]
    no_gzip: bool,
    /// Behave as Enterprise Server: /api/v3, page numbers only, no rate limits
    #[arg(long, conflicts_with = "budget")]
    enterprise: bool,
    /// Serve the GraphQL schema of an older Enterprise Server
    #[arg(long)]
    older_schema: bool,
    /// Make GraphQL cursors offsets, not positions
    #[arg(long)]
    offset_cursors: bool,
}

fn is_name(part: &str) -> bool {
    !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
}

fn login_and_repos(text: &str) -> Result<(String, u64), &'static str> {
    let parsed = text.split_once('=').filter(|(login, _)| is_name(login));
    let parsed = parsed.and_then(|(login, repos)| Some((login.to_owned(), repos.parse().ok()?)));
    parsed.ok_or("expected LOGIN=REPOS, such as wide=1000")
}

fn name_and<T: std::str::FromStr>(text: &str) -> Option<(String, T)> {
    let (full_name, value) = text.split_once('=')?;
    let (owner, name) = full_name.split_once('/')?;
    (is_name(owner) && is_name(name)).then_some((full_name.to_owned(), value.parse().ok()?))
}

fn name_and_path(text: &str) -> Result<(String, PathBuf), &'static str> {
    name_and(text).ok_or("expected OWNER/NAME=PATH, such as local/project=.")
}

fn name_and_rows(text: &str) -> Result<(String, u64), &'static str> {
    name_and(text).ok_or("expected OWNER/NAME=ROWS, such as bench/large=50000")
}

fn start(arguments: &Arguments) -> Result<(Server, Option<Lifelike>), String> {
    let product = if arguments.enterprise {
        Config::enterprise()
    } else {
        Config { budget: Some(arguments.budget), ..Config::default() }
    };
    let config = Config {
        port: arguments.port,
        latency: Duration::from_millis(arguments.latency_ms),
        clock: if arguments.skip_time { Clock::skipping() } else { Clock::real() },
        server_time: arguments.server_time.then(ServerTime::default),
        secondary_limits: arguments.secondary_limits.then(SecondaryLimits::default),
        gzip: !arguments.no_gzip,
        record: false,
        graphql: GraphqlConfig {
            older_schema: arguments.older_schema,
            offset_cursors: arguments.offset_cursors,
            ..GraphqlConfig::default()
        },
        ..product
    };
    let server = Server::start(config)
        .map_err(|error| format!("cannot listen on port {}: {error}", arguments.port))?;
    let mut state = server.state();
    let lifelike = (arguments.lifelike.as_ref())
        .map(|folder| state.add_lifelike_organization(folder, arguments.weeks))
        .transpose()
        .map_err(|error| format!("cannot make acme's git repositories: {error}"))?;
    state.add_fixture();
    state.add_sample();
    if arguments.awkward {
        state.add_awkward();
    }
    for (full_name, rows) in &arguments.generate {
        state.generate(full_name, &Kind::BASIC, *rows);
    }
    for (full_name, pulls) in &arguments.generate_pulls {
        state.generate_pulls(full_name, *pulls);
    }
    for (login, repos) in &arguments.generate_org {
        state.generate_organization(login, *repos, &Kind::BASIC, 3);
    }
    for (login, repos) in &arguments.generate_busy_org {
        state.generate_busy_organization(login, *repos);
    }
    for (full_name, path) in &arguments.git {
        (state.create_repo(full_name).serve_git(path))
            .map_err(|error| format!("cannot serve {}: {error}", path.display()))?;
    }
    if let Some(folder) = &arguments.replay {
        state
            .replay(folder)
            .map_err(|error| format!("cannot replay {}: {error}", folder.display()))?;
    }
    if let Some(login) = arguments.play_nights.as_ref().filter(|it| state.store.owner(it).is_none())
    {
        return Err(format!("cannot play the nights of {login}: there is no such organisation"));
    }
    drop(state);
    announce(server.url()).map_err(|error| format!("cannot print the URL: {error}"))?;
    Ok((server, lifelike))
}

fn announce(line: impl std::fmt::Display) -> io::Result<()> {
    let mut stdout = io::stdout();
    writeln!(stdout, "{line}").and_then(|()| stdout.flush())
}

fn play_days(
    server: &Server,
    mut play: impl FnMut(&mut State) -> io::Result<()>,
) -> io::Result<()> {
    io::stdin().lines().try_for_each(|line| {
        line?;
        let mut state = server.state();
        play(&mut state)?;
        announce(format_time(state.clock.now()))
    })
}

fn serve(arguments: &Arguments) -> Result<Server, String> {
    let (server, lifelike) = start(arguments)?;
    let played = match (lifelike, &arguments.play_nights) {
        (Some(mut it), _) if arguments.play_days => {
            play_days(&server, |state| it.play_next_day(state))
        }
        (_, Some(login)) => play_days(&server, |state| {
            state.play_night(login);
            Ok(())
        }),
        _ => Ok(()),
    };
    played.map_err(|error| format!("cannot play a day: {error}"))?;
    Ok(server)
}

fn main() -> ExitCode {
    match serve(&Arguments::parse()) {
        Ok(_server) => loop {
            std::thread::park();
        },
        Err(message) => {
            eprintln!("fake-github: {message}");
            ExitCode::FAILURE
        }
    }
}
