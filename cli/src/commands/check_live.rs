//! `check --live`: a report on how the server behaves, without names.

use anyhow::Result;
use pz_github_core::{LiveCheck, Target, Verdict};
use pz_github_sync::Options;

use crate::connection::signed_in;
use crate::credentials::what_to_set;
use crate::exit::{Exit, usage};
use crate::terminal::{print, say};

/// It keeps nothing, so Ctrl-C may simply end it.
pub(super) fn check_live(options: &Options, target: &Target) -> Result<Exit> {
    let (options, site, credential) = signed_in(options)?;
    if credential.is_none() {
        return Err(usage!("--live needs a credential; {}", what_to_set(&site)));
    }
    say(format_args!("reading, with at most {} requests", LiveCheck::MAX_REQUESTS));
    let check = LiveCheck::run(&options, target)?;
    print(format_args!(
        "pz-github {}, {}, {}, {} requests\n",
        env!("CARGO_PKG_VERSION"),
        if site == "github.com" { &site } else { "an enterprise's server" },
        if options.app_id.is_some() { "an App" } else { "a token" },
        check.requests
    ))?;
    let width = check.findings.iter().map(|it| it.name.len()).max().unwrap_or_default();
    for finding in &check.findings {
        let verdict = match finding.verdict {
            Verdict::Holds => "ok",
            Verdict::Tolerated => "note",
            Verdict::Differs => "DIFFERS",
            _ => "unknown",
        };
        print(format_args!("{verdict:7}  {:width$}  {}", finding.name, finding.detail))?;
    }
    if check.findings.iter().all(|it| it.verdict != Verdict::Differs) {
        return Ok(Exit::Success);
    }
    say(
        "the server differs from what pz-github relies on; please send this report with a bug report",
    );
    Ok(Exit::Failure)
}
