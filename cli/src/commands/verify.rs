//! `verify`: the rows that differ from GitHub's, and the command that mends them.

use anyhow::Result;
use indicatif::HumanCount;
use pz_github_sync::{Difference, KindVerification, Options, Rows, Verification, VerifyOptions};

use crate::args::VerifyArgs;
use crate::connection::Connection;
use crate::exit::{Exit, Interrupted};
use crate::terminal::{Meter, counted, entity, listing, print, print_json};

const MAX_DIFFERENCES: usize = 50;
const MAX_KEYS: usize = 5;

pub(crate) fn verify(given: &Options, args: &VerifyArgs) -> Result<Exit> {
    let (destination, mut options) = (args.copy.open()?, VerifyOptions::default());
    let mut stored = destination.config()?.unwrap_or_default().options;
    stored.overlay(given);
    let connection = Connection::new(&stored, Meter::start(true))?;
    (options.kinds, options.deep, options.cancel) =
        (super::kinds_named(&args.kinds)?, args.deep, connection.cancel.clone());
    let found = pz_github_sync::verify(&connection.client, &*destination, &options, &connection);
    let found = connection.conclude(found)?;
    if connection.cancel.is_cancelled() {
        return Err(Interrupted.into());
    }
    if args.json {
        print_json(&found)?
    } else {
        show(&found, args.deep)?
    }
    Ok(if found.equal { Exit::Success } else { Exit::Behind })
}

fn show(found: &Verification, is_deep: bool) -> Result<()> {
    let header = ["KIND", "REPOS", "ROWS", "RESULT"].map(String::from);
    let row = |kind: &KindVerification| {
        let mut own = found.differences.iter().filter(|it| it.kind == kind.kind).peekable();
        let result = match (own.peek().is_some(), is_deep) {
            (true, _) if own.all(|it| it.error.is_some()) => "could not be compared",
            (true, _) => "differs",
            (false, true) => "equal",
            (false, false) if kind.repositories == 0 => "no count to compare; try --deep",
            (false, false) => "counts agree",
        };
        // A zero would read as an empty table.
        let [repositories, rows] =
            [kind.repositories, kind.rows].map(|it| match kind.repositories {
                0 => "-".to_owned(),
                _ => HumanCount(it).to_string(),
            });
        [kind.kind.to_owned(), repositories, rows, result.to_owned()]
    };
    print(format_args!("{}\n", listing([header].into_iter().chain(found.kinds.iter().map(row)))))?;
    for Difference { kind, repo, missing, extra, changed, error, .. } in
        found.differences.iter().take(MAX_DIFFERENCES)
    {
        let sorts = [
            (missing, "only on GitHub"),
            (extra, "only in the copy"),
            (changed, "with other values"),
        ];
        let sorts = sorts
            .into_iter()
            .filter(|(rows, _)| rows.count > 0)
            .map(|(rows, how)| describe(rows, how));
        for line in sorts.chain(error.clone()) {
            print(format!("{}: {line}", entity(repo, kind)).replace('\n', " "))?;
        }
    }
    if let Some(more) =
        found.differences.len().checked_sub(MAX_DIFFERENCES).filter(|more| *more > 0)
    {
        print(format_args!("{}; --json has all", counted(more as u64, "more difference")))?;
    }
    found
        .remedy
        .iter()
        .try_for_each(|remedy| print(format_args!("To mend the copy, run: {remedy}")))?;
    if found.equal {
        print(format_args!(
            "No difference found, in {}.",
            counted(found.requests.total(), "request")
        ))?;
    }
    Ok(())
}

fn describe(rows: &Rows, how: &str) -> String {
    let keys: String = rows.keys.iter().take(MAX_KEYS).map(|key| format!(" {key}")).collect();
    let (colon, more) = (if keys.is_empty() { "" } else { ":" }, rows.keys.len() > MAX_KEYS);
    format!("{} {how}{colon}{keys}{}", counted(rows.count, "row"), if more { " ..." } else { "" })
}
