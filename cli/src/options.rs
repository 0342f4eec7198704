//! `--url` and `--set`, sorted into the connection's options and each read's.

use std::path::Path;

use anyhow::Result;
use pz_github_core::{ClientOptions, Entity, Kind, OptionSpec, ReadOptions, Target, did_you_mean};
use pz_github_sync::Options;

use crate::credentials::SECRETS;
use crate::exit::usage;

/// pz's, which have no use here.
pub(crate) const OF_PZ: [&str; 2] = ["entity", "cursor_type"];

pub(crate) fn parse(url: Option<&str>, sets: &[String]) -> Result<Options> {
    let mut options = Options::default();
    sets.iter().try_for_each(|it| set(&mut options, it))?;
    options.connection.extend(url.map(|url| ("url".to_owned(), url.to_owned())));
    // An unset shell variable must not send a private server's names to github.com.
    if options.connection.get("url").is_some_and(|url| url.trim().is_empty()) {
        return Err(usage!("--url is empty; give the API's address, or leave it out"));
    }
    Ok(options)
}

/// No error quotes the value, which may be a secret.
fn set(options: &mut Options, set: &str) -> Result<()> {
    let (name, value) =
        set.split_once('=').ok_or_else(|| usage!("--set takes [KIND:]NAME=VALUE"))?;
    let (kind, name) = match name.split_once(':') {
        Some((kind, name)) => {
            (Some(Kind::named(kind).map_err(crate::commands::no_such_kind)?), name)
        }
        None => (None, name),
    };
    let names = |specs: &'static [OptionSpec]| specs.iter().map(|spec| spec.name);
    let values = match kind {
        Some(kind) if kind.takes(name) => options.by_kind.entry(kind.name().into()).or_default(),
        Some(kind) => {
            return Err(usage!(
                "{} has no option '{name}'; it takes {}",
                kind.name(),
                of_kind(kind).join(", ")
            ));
        }
        None if names(ClientOptions::SPECS).any(|it| it == name) => &mut options.connection,
        None if names(ReadOptions::SPECS).chain(OF_PZ).any(|it| it == name) => &mut options.read,
        None => {
            let known = || names(ClientOptions::SPECS).chain(names(ReadOptions::SPECS));
            let (guess, all) = (did_you_mean(name, known()), Vec::from_iter(known()).join(", "));
            return Err(usage!("there is no option '{name}'; known: {all}{guess}"));
        }
    };
    values.insert(name.to_owned(), value.to_owned());
    Ok(())
}

pub(crate) fn of_kind(kind: &Kind) -> Vec<&'static str> {
    ReadOptions::SPECS.iter().map(|spec| spec.name).filter(|name| kind.takes(name)).collect()
}

/// For a command with one read: every option, so that one that does not apply is refused.
pub(crate) fn of_only_read(options: &Options, entity: &Entity) -> Result<ReadOptions> {
    let mut scoped = options.clone();
    scoped.read.clear();
    refuse_unused(&scoped, std::slice::from_ref(entity))?;
    Ok(options.read_options(entity.kind(), |name| !OF_PZ.contains(&name)))
}

/// An option that reaches none of the reads is a mistake.
pub(crate) fn refuse_unused(options: &Options, reads: &[Entity]) -> Result<()> {
    options.find_unused(reads).map_or(Ok(()), |option| {
        Err(usage!(
            "--set {option} applies to none of these kinds and targets; `pz-github schema KIND` lists a \
             kind's options"
        ))
    })
}

pub(crate) fn require_site(options: &Options, target: &Target) -> Result<()> {
    let own = options.of_client().site().unwrap_or_default();
    target.site().filter(|pasted| *pasted != own).map_or(Ok(()), |pasted| {
        Err(usage!(
            "that address is on {pasted}, not on {own}; add --url with its API's address, such as \
             https://{pasted}/api/v3"
        ))
    })
}

/// What a destination may remember: no secret, and no path that depends on the working directory.
pub(crate) fn to_keep(options: &Options) -> Result<Options> {
    let mut kept = options.clone();
    kept.connection.retain(|name, value| !value.is_empty() && !SECRETS.contains(&name.as_str()));
    kept.read.retain(|_, value| !value.is_empty());
    let base = Path::new(options.connection.get("base_dir").map_or("", String::as_str));
    for (name, value) in &mut kept.connection {
        if name.ends_with("_file") || name.ends_with("_dir") {
            let path = if name == "base_dir" { base.to_owned() } else { base.join(&value) };
            *value = std::path::absolute(path)?.to_string_lossy().into_owned();
        }
    }
    Ok(kept)
}
