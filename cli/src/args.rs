//! The commands and their flags.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Parser, Subcommand, ValueHint};

use crate::destination::TableFormat;
use crate::output::Format;

const EXAMPLES: &str = "\
Examples:
  pz-github read duckdb/duckdb/issues
  pz-github read 'acme/*/pulls' -o pulls.parquet
  pz-github sync 'acme/*' --to lake
  pz-github status lake

Signing in:
  GH_TOKEN or GITHUB_TOKEN                      for github.com and *.ghe.com
  GH_ENTERPRISE_TOKEN                           for any other host
  PZ_GITHUB_APP_ID and PZ_GITHUB_PRIVATE_KEY    as a GitHub App

Exit status:
  0 done, 1 a failure, 2 bad usage, 3 the copy is behind, incomplete or different";

const SCHEMA_EXAMPLES: &str = "\
Examples:
  pz-github schema pulls/reviews
  pz-github schema acme/app/issues";

const CHECK_EXAMPLES: &str = "\
Examples:
  pz-github check
  pz-github check acme/app
  pz-github check 'acme/*' --kinds pulls,deployments
  pz-github check --live acme/app";

const READ_EXAMPLES: &str = "\
Examples:
  pz-github read acme/app/issues --columns number,title,state
  pz-github read https://github.com/acme/app/pulls --since 2025-01-01 -o pulls.csv
  pz-github read acme/app/commits --set ref=release | jq -r .sha
  pz-github read 'acme/*/issues' --state issues.state -o new.parquet
  pz-github read acme/-/repos -o repos.parquet";

const SYNC_EXAMPLES: &str = "\
Examples:
  pz-github sync 'acme/*' --to lake --max-time 5h
  pz-github sync acme/app acme/site --to lake --kinds issues,pulls --since 2025-01-01
  pz-github sync --to lake --add-kinds actions/runs --dry-run
  pz-github sync --to lake
  pz-github sync 'acme/*' --to s3://lake/github
  pz-github sync 'acme/*' --to postgres://etl@db/analytics --schema github
  duckdb -c \"select repo, count(*) from 'lake/issues/**/*.parquet' group by repo\"";

const COPY_EXAMPLES: &str = "\
Examples:
  pz-github copy lake s3://lake/github
  pz-github copy s3://lake/github postgres://etl@db/analytics";

/// Read GitHub's data, or keep it in a folder, a bucket or a database
#[derive(Debug, Parser)]
#[command(name = "pz-github", version, after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// The API's address, such as https://HOST/api/v3 [default: https://api.github.com]
    #[arg(long, global = true, display_order = 100, value_hint = ValueHint::Url)]
    pub(crate) url: Option<String>,
    /// Set an option of the connection or of a read, perhaps for one kind. Can be repeated
    #[arg(long, global = true, display_order = 101, allow_hyphen_values = true)]
    #[arg(value_name = "[KIND:]NAME=VALUE")]
    pub(crate) set: Vec<String>,
    /// Log each request with its status, time and cost
    #[arg(short, long, global = true, display_order = 102)]
    pub(crate) verbose: bool,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// List the kinds of rows that can be read
    Kinds {
        /// Print JSON, with each kind's columns
        #[arg(long)]
        json: bool,
    },
    /// Show a kind's key, cursor, permission, cost and columns
    #[command(after_help = SCHEMA_EXAMPLES)]
    Schema {
        /// A kind, or owner/repo/kind
        #[arg(allow_hyphen_values = true)]
        entity: String,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Try the credential and each kind, and list the missing permissions
    #[command(after_help = CHECK_EXAMPLES)]
    Check(CheckArgs),
    /// Show one kind's rows, or write them to a file
    #[command(after_help = READ_EXAMPLES)]
    Read(ReadArgs),
    /// Keep one current row per key in a folder, a bucket or PostgreSQL
    #[command(after_help = SYNC_EXAMPLES)]
    Sync(SyncArgs),
    /// Copy what was synced to another destination, which then goes on from there
    #[command(after_help = COPY_EXAMPLES)]
    Copy(CopyArgs),
    /// Show what a copy holds, how fresh it is, and what is wrong, without a request
    #[command(after_help = "Example:\n  pz-github status lake --max-age 36h")]
    Status(StatusArgs),
    /// Compare a copy with GitHub, and change nothing
    #[command(after_help = "Example:\n  pz-github verify lake --deep --kinds issues,pulls")]
    Verify(VerifyArgs),
    /// Remove a repository's rows from a copy, together with its position
    #[command(after_help = "Example:\n  pz-github forget lake acme/old")]
    Forget(ForgetArgs),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(pz-github completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Debug, clap::Args)]
pub(crate) struct CheckArgs {
    /// owner/repo or owner/*. Without it, only the credential is tried
    pub(crate) target: Option<String>,
    /// The kinds to try [default: those for issues, pull requests, code, runs and deployments]
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    #[arg(requires = "target")]
    pub(crate) kinds: Vec<String>,
    /// Report whether the server behaves as assumed, without names. It reads one repository, with at
    /// most 200 requests
    #[arg(long, requires = "target", conflicts_with = "kinds")]
    pub(crate) live: bool,
}

#[derive(Debug, clap::Args)]
pub(crate) struct CopyArgs {
    /// A folder, s3://, az://, gs:// or postgres:// that was synced
    #[arg(value_name = "SOURCE", value_hint = ValueHint::DirPath)]
    pub(crate) from: PathBuf,
    /// One that is new or empty
    #[arg(value_name = "DEST", value_hint = ValueHint::DirPath)]
    pub(crate) to: PathBuf,
    /// The schema in PostgreSQL: that of DEST, if both are databases [default: github]
    #[arg(long, value_name = "NAME")]
    pub(crate) schema: Option<String>,
    /// What DEST holds, if it is a new folder [default: parquet]
    #[arg(long, value_enum)]
    pub(crate) format: Option<TableFormat>,
}

#[derive(Debug, clap::Args)]
pub(crate) struct ReadArgs {
    /// owner/repo/kind, owner/*/kind or owner/-/kind
    pub(crate) entity: String,
    /// Write to this file, or object in s3://, az:// or gs://. It appears once it is complete
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(crate) output: Option<PathBuf>,
    /// By default the file's extension, a table on a terminal, and jsonl in a pipe
    #[arg(long, value_enum)]
    pub(crate) format: Option<Format>,
    /// Only these columns, opt-in ones too, in this order
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub(crate) columns: Vec<String>,
    /// Nothing older, by the kind's cursor: 2025-01-31 (UTC), RFC 3339, or an age such as 7d
    #[arg(long, value_name = "DATE")]
    pub(crate) since: Option<String>,
    /// Stop after this many rows [default: 20 in a table, or else all]
    #[arg(long, value_name = "N")]
    pub(crate) limit: Option<u64>,
    /// Only what is new since the position in this file, which is saved once the output is complete
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with = "limit")]
    pub(crate) state: Option<PathBuf>,
    /// Leave CSV cells as they are, even those that a spreadsheet would run as a formula
    #[arg(long)]
    pub(crate) no_csv_guard: bool,
}

#[derive(Debug, clap::Args)]
pub(crate) struct SyncArgs {
    /// owner/repo or owner/* [default: those of the last sync]
    #[arg(value_name = "TARGET")]
    pub(crate) targets: Vec<String>,
    /// A folder, s3://, az://, gs:// or postgres://: new, empty, or synced before
    #[arg(long, value_name = "DEST", value_hint = ValueHint::DirPath)]
    pub(crate) to: PathBuf,
    /// The schema in PostgreSQL [default: github]
    #[arg(long, value_name = "NAME")]
    pub(crate) schema: Option<String>,
    /// What a new folder holds [default: parquet]
    #[arg(long, value_enum)]
    pub(crate) format: Option<TableFormat>,
    /// The kinds to keep, in place of those of the last sync. Takes sets too, such as default and all
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    pub(crate) kinds: Vec<String>,
    /// Keep these kinds too
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    pub(crate) add_kinds: Vec<String>,
    /// Stop syncing these kinds. Their rows stay
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    pub(crate) drop_kinds: Vec<String>,
    /// Nothing older: 2025-01-31 (UTC), RFC 3339, or an age such as 7d
    #[arg(long, value_name = "DATE")]
    pub(crate) since: Option<String>,
    /// What becomes of a row that GitHub no longer has [default: as last time, or keep]
    #[arg(long, value_enum)]
    pub(crate) deleted: Option<Deleted>,
    /// Read everything again once in a period such as 30d, a part each night, or off. Or read these
    /// again now, such as acme/app/issues
    #[arg(long, value_name = "PERIOD|ENTITIES", value_delimiter = ',')]
    pub(crate) reread: Vec<String>,
    /// Add the column _synced_at, which moves only when its row changes
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub(crate) synced_at: Option<bool>,
    /// Let a removal through that is held back, and accept a changed credential
    #[arg(long)]
    pub(crate) allow_mass_delete: bool,
    /// Read everything again, drop what GitHub has deleted, and take up new columns
    #[arg(long)]
    pub(crate) full: bool,
    /// Stop after about this long, such as 90s or 5h. The next run goes on from there
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    pub(crate) max_time: Option<Duration>,
    /// Show the repositories, the kinds and about what they would cost, and write nothing
    #[arg(long)]
    pub(crate) dry_run: bool,
    /// Print the report as JSON on stdout
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Deleted {
    /// It is listed in _deletions, and stays until --full
    Keep,
    /// It is listed in _deletions, and goes at once
    Remove,
}

#[derive(Debug, clap::Args)]
pub(crate) struct Synced {
    /// The copy, as given to sync --to
    #[arg(value_name = "DEST", value_hint = ValueHint::DirPath)]
    pub(crate) destination: PathBuf,
    /// The schema in PostgreSQL [default: github]
    #[arg(long, value_name = "NAME")]
    pub(crate) schema: Option<String>,
}

#[derive(Debug, clap::Args)]
pub(crate) struct StatusArgs {
    #[command(flatten)]
    pub(crate) copy: Synced,
    /// End with status 3 if a kind was last synced longer ago than this, such as 36h
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    pub(crate) max_age: Option<Duration>,
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Debug, clap::Args)]
pub(crate) struct VerifyArgs {
    #[command(flatten)]
    pub(crate) copy: Synced,
    /// Only these kinds
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    pub(crate) kinds: Vec<String>,
    /// Row by row, and not by counts. It costs as much as a first sync
    #[arg(long)]
    pub(crate) deep: bool,
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Debug, clap::Args)]
pub(crate) struct ForgetArgs {
    #[command(flatten)]
    pub(crate) copy: Synced,
    /// owner/repo, owner/*, owner/- or a repo_id
    pub(crate) target: String,
    /// Only these kinds
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    pub(crate) kinds: Vec<String>,
    /// Do not ask
    #[arg(short, long)]
    pub(crate) yes: bool,
}
