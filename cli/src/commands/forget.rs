//! `forget`: says what would go, asks, and removes it.

use std::io::{self, IsTerminal};

use anyhow::Result;
use indicatif::HumanCount;
use pz_github_sync::{Forget, ForgottenKind};

use crate::args::ForgetArgs;
use crate::exit::{Exit, usage};
use crate::terminal::{counted, listing, say, some_of};

pub(crate) fn forget(args: &ForgetArgs) -> Result<Exit> {
    let destination = args.copy.open()?;
    let forget = Forget::plan(&*destination, &args.target, &super::kinds_named(&args.kinds)?)?;
    let total = |part: fn(&ForgottenKind) -> u64| forget.kinds.iter().map(part).sum();
    let (rows, names) = (counted(total(|it| it.rows), "row"), some_of(forget.names.iter(), 10));

    let row = |kind: &ForgottenKind| [kind.kind.to_owned(), HumanCount(kind.rows).to_string()];
    let kinds = forget.kinds.iter().filter(|it| it.rows > 0).map(row);
    listing([["KIND", "ROWS"].map(String::from)].into_iter().chain(kinds)).lines().for_each(say);
    if let lost @ 1.. = total(|it| it.irreplaceable) {
        say(format_args!(
            "warning: GitHub may not be able to send {} of these again",
            HumanCount(lost)
        ));
    }
    if forget.is_synced {
        say("note: a target still stands for it, so the next sync reads it again");
    }
    if !args.yes {
        if !io::stdin().is_terminal() {
            return Err(usage!("this would remove {rows} of {names}; add --yes to go ahead"));
        }
        say(format_args!("Remove {rows} of {names} from {destination}? [y/N]"));
        let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
        if !matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
            say("Nothing was removed.");
            return Ok(Exit::Failure);
        }
    }
    forget.apply(&*destination)?;
    say(format_args!("Removed {rows} of {names}."));
    Ok(Exit::Success)
}
