//! `check`: the credential, then one row of each kind.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use pz_github_core::{Entity, Error, Kind, Outcome, Remedy, Target};
use pz_github_sync::Options;

use crate::args::CheckArgs;
use crate::connection::{Connection, NO_WAITING};
use crate::exit::{Exit, Interrupted};
use crate::options::require_site;
use crate::terminal::{Meter, print};

pub(crate) fn check(mut options: Options, args: &CheckArgs) -> Result<Exit> {
    options.connection.entry(NO_WAITING.0.to_owned()).or_insert(NO_WAITING.1.to_owned());
    let target = args.target.as_deref().map(str::parse::<Target>).transpose()?;
    target.iter().try_for_each(|target| require_site(&options, target))?;
    if let Some(target) = target.as_ref().filter(|_| args.live) {
        return super::check_live::check_live(&options, target);
    }
    let kinds = match &args.kinds[..] {
        // A kind that joined these would fail a script that passed before.
        [] => Kind::all().filter(|kind| kind.is_in("check")).collect(),
        names => super::kinds_named(names)?,
    };
    if args.kinds.iter().any(|name| Kind::named(name).is_err()) {
        print("Permissions that these kinds need (read access is enough):")?;
        print_permissions(&kinds)?;
        print("")?;
    }
    let connection = Connection::new(&options, Meter::start(true))?;
    let verdict = connection.client.check().map_err(|error| connection.explain(error))?;
    if !verdict.ok {
        bail!("{}; check --url, and {}", verdict.message, connection.how_to_sign_in());
    }
    print(format_args!("{}: {}", connection.site, verdict.message))?;

    let reads: Vec<_> =
        kinds.into_iter().filter_map(|kind| target.as_ref()?.entity(kind)).collect();
    let exit = try_each(&connection, &options, &reads)?;
    if connection.client.is_anonymous() {
        print(format_args!("\nNot signed in; {}", connection.how_to_sign_in()))?;
    }
    Ok(exit)
}

fn try_each(connection: &Connection, options: &Options, reads: &[Entity]) -> Result<Exit> {
    let width = reads.iter().map(|entity| entity.kind().name().len()).max().unwrap_or_default();
    let (mut exit, mut missing) = (Exit::Success, Vec::new());
    for entity in reads {
        let kind = entity.kind();
        let result =
            connection.require_credential_for(kind).map(|()| try_one(connection, options, entity));
        connection.meter.end();
        let (is_ok, verdict) = match result {
            _ if connection.cancel.is_cancelled() => return Err(Interrupted.into()),
            Err(_) => (false, "needs a credential".to_owned()),
            Ok(Ok(refused)) if refused.is_empty() => (true, "ok".to_owned()),
            Ok(Ok(refused)) => (false, format!("refused in {}", refused.join(", "))),
            Ok(Err(error)) if error.remedy == Some(Remedy::SwitchOn) => {
                (true, format!("none: {}", error.causes.join("; ")))
            }
            Ok(Err(error)) => {
                if error.remedy == Some(Remedy::GrantPermission) {
                    missing.push(kind);
                }
                (false, connection.explain(error).to_string())
            }
        };
        exit = if is_ok { exit } else { Exit::Failure };
        print(format_args!("{:width$}  {verdict}", kind.name()))?;
    }
    if !missing.is_empty() {
        print("\nMissing permissions (read access is enough):")?;
    }
    print_permissions(&missing)?;
    Ok(exit)
}

fn print_permissions(kinds: &[&Kind]) -> Result<()> {
    let mut needs = BTreeMap::<_, Vec<_>>::new();
    kinds.iter().for_each(|kind| needs.entry(kind.permission()).or_default().push(kind.name()));
    for (permission, kinds) in needs {
        print(format_args!("  {permission}: for {}", kinds.join(", ")))?;
    }
    Ok(())
}

/// The repositories that a wildcard had to pass over on its way to a row.
fn try_one(
    connection: &Connection,
    options: &Options,
    entity: &Entity,
) -> Result<Vec<String>, Error> {
    let mut reader = connection.read(entity, &options.of_read(entity).limit(1))?;
    reader.try_for_each(|batch| batch.map(drop))?;
    let refused = reader
        .outcomes()
        .into_iter()
        .filter(|it| matches!(it.outcome, Outcome::Refused | Outcome::Failed));
    Ok(refused.map(|repo| repo.name).collect())
}
