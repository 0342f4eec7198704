//! `status`: a line for each kind, then each problem with its remedy.

use anyhow::Result;
use chrono::{DateTime, Utc};
use indicatif::HumanCount;
use pz_github_sync::{Evidence, KindState, KindStatus, Status};

use crate::args::StatusArgs;
use crate::exit::Exit;
use crate::terminal::{counted, listing, print, print_json, problem_lines, some_of, state_of};

pub(crate) fn status(args: &StatusArgs) -> Result<Exit> {
    let destination = args.copy.open()?;
    let status = pz_github_sync::status(&*destination, args.max_age)?;
    match args.json {
        true => print_json(&status)?,
        false => {
            print(format_args!(
                "{destination} is a copy of {}\n",
                some_of(status.targets.iter(), 10)
            ))?;
            show(&status)?;
        }
    }
    Ok(if status.state == KindState::UpToDate { Exit::Success } else { Exit::Behind })
}

fn show(status: &Status) -> Result<()> {
    let header =
        ["KIND", "REPOS", "ROWS", "DELETED", "SYNCED", "EVIDENCE", "STATE"].map(String::from);
    let row = |kind: &KindStatus| {
        let [repositories, rows, deleted] =
            [kind.repositories, kind.rows, kind.deleted].map(|it| HumanCount(it).to_string());
        let evidence = match kind.evidence {
            Some(Evidence::Read) => "read",
            Some(Evidence::Counted) => "counted",
            Some(_) => "hinted",
            None => "-",
        };
        let (synced, state) =
            (kind.synced_at.map_or("-".to_owned(), age), state_of(kind.kind, &status.problems));
        [
            kind.kind.to_owned(),
            repositories,
            rows,
            deleted,
            synced,
            evidence.to_owned(),
            state.to_owned(),
        ]
    };
    print(format_args!("{}\n", listing([header].into_iter().chain(status.kinds.iter().map(row)))))?;
    for line in problem_lines(status.problems.iter()) {
        print(line.replace('\n', " "))?;
    }
    if !status.dropped_kinds.is_empty() {
        let names = status.dropped_kinds.join(",");
        print(format_args!(
            "note: some tables are no longer synced; to take them up, sync with: --add-kinds {names}"
        ))?;
    }
    if status.state == KindState::UpToDate {
        print("Nothing needs attention.")?;
    }
    Ok(())
}

fn age(time: DateTime<Utc>) -> String {
    let (count, unit) = match (Utc::now() - time).num_minutes() {
        ..1 => return "just now".to_owned(),
        minutes @ ..120 => (minutes, "minute"),
        minutes @ ..2880 => (minutes / 60, "hour"),
        minutes => (minutes / 1440, "day"),
    };
    format!("{} ago", counted(count.unsigned_abs(), unit))
}
