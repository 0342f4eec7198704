//! `check`: the credential, then one row of each kind.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use pz_plugin_abi::{self as abi, ErrorCode, KindInfo, PartOutcome, ReadSpec};

use crate::args::CheckArgs;
use crate::catalog::Catalog;
use crate::exit::{Exit, Interrupted};
use crate::settings::Settings;
use crate::source::{NO_WAITING, Source, switched_off};
use crate::target::Target;
use crate::terminal::{Meter, print};

pub(crate) fn check(catalog: &Catalog, mut settings: Settings, args: &CheckArgs) -> Result<Exit> {
    settings.connection.entry(NO_WAITING.0.to_owned()).or_insert(NO_WAITING.1.to_owned());
    let target = args.target.as_ref().map(|it| Target::parse(it, &settings)).transpose()?;
    let kinds = match &args.kinds[..] {
        [] => catalog.core_kinds()?,
        names => catalog.kinds_named(names)?,
    };
    let source = Source::connect(catalog, &settings, Meter::start(true))?;
    let verdict = source.connection.check().map_err(|error| source.explain(&error))?;
    if !verdict.ok {
        bail!("{}; check --url, and {}", verdict.message, source.how_to_sign_in());
    }
    print(format_args!("{}: {}", settings.site(), verdict.message))?;

    let reads = kinds.into_iter().filter_map(|kind| {
        let mut spec = settings.shared_spec(catalog, &target.as_ref()?.scope_of(kind)?, kind);
        spec.limit = Some(1);
        Some((kind, spec))
    });
    let exit = try_each(&source, &reads.collect::<Vec<_>>())?;
    if source.is_anonymous() {
        print(format_args!("\nNot signed in; {}", source.how_to_sign_in()))?;
    }
    Ok(exit)
}

fn try_each(source: &Source, reads: &[(&KindInfo, ReadSpec)]) -> Result<Exit> {
    let width = reads.iter().map(|(kind, _)| kind.name.len()).max().unwrap_or_default();
    let (mut exit, mut missing) = (Exit::Success, BTreeMap::<_, Vec<_>>::new());
    for (kind, spec) in reads {
        let outcome = (!source.lacks_credential_for(kind)).then(|| try_one(source, spec));
        source.meter.end();
        let (is_forbidden, problem) = match outcome {
            _ if source.is_interrupted() => return Err(Interrupted.into()),
            None => (false, Some("needs a credential".to_owned())),
            Some(Ok(Verdict::Off(reason))) => {
                print(format_args!("{:width$}  none: {reason}", kind.name))?;
                continue;
            }
            Some(Ok(Verdict::Refused(refused))) if refused.is_empty() => (false, None),
            Some(Ok(Verdict::Refused(refused))) => {
                (false, Some(format!("refused in {}", refused.join(", "))))
            }
            Some(Err(error)) => {
                let is_cured_otherwise = ["allow list", "single sign-on", "cannot have"]
                    .iter()
                    .any(|words| error.hint.as_ref().is_some_and(|hint| hint.contains(words)));
                let is_forbidden = error.code == ErrorCode::Forbidden && !is_cured_otherwise;
                (is_forbidden, Some(source.explain(&error).to_string()))
            }
        };
        if is_forbidden {
            missing.entry(&kind.permission).or_default().push(kind.name.as_str());
        }
        if problem.is_some() {
            exit = Exit::Failure;
        }
        print(format_args!("{:width$}  {}", kind.name, problem.as_deref().unwrap_or("ok")))?;
    }
    if !missing.is_empty() {
        print("\nMissing permissions (read access is enough):")?;
    }
    for (permission, kinds) in missing {
        print(format_args!("  {permission}: for {}", kinds.join(", ")))?;
    }
    Ok(exit)
}

enum Verdict {
    /// The target cannot have such rows, for this reason.
    Off(String),
    /// The repositories that a wildcard had to pass over on its way to a row.
    Refused(Vec<String>),
}

fn try_one(source: &Source, spec: &ReadSpec) -> abi::Result<Verdict> {
    let reader = source.open(spec)?;
    if let Some(error) = reader.clone().find_map(Result::err) {
        return switched_off(&reader).map(Verdict::Off).ok_or(error);
    }
    let parts = reader.state()?.parts.into_iter();
    let refused =
        parts.filter(|it| matches!(it.outcome, PartOutcome::Refused | PartOutcome::Failed));
    Ok(Verdict::Refused(refused.map(|part| part.name).collect()))
}
