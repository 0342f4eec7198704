//! Whether there is a git that will do.

use super::process::{NOWHERE, Process, git};
use crate::error::{Cause, Result};

/// The first with `repack --geometric`. [`Cause::hint`] names it too.
const OLDEST: [u32; 2] = [2, 32];

pub(crate) async fn require_git() -> Result<()> {
    let mut command = git(NOWHERE);
    command.arg("--version");
    let said = match Process::lines(command).await {
        Err(Cause::DamagedClone(complaint)) => complaint,
        lines => lines?.join(" "),
    };
    let numbers = said.trim_start_matches("git version ").split('.');
    let version: Vec<u32> = numbers.map_while(|number| number.parse().ok()).collect();
    if version[..] < OLDEST[..] {
        return Err(Cause::NoGit(format!("the git on the PATH says '{said:.100}'")));
    }
    Ok(())
}
