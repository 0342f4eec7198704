//! `--url` and `--set`, sorted into the connection's options and each read's.

use std::collections::BTreeMap;

use anyhow::Result;
use pz_plugin_abi::{KindInfo, ReadSpec};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::catalog::{Catalog, did_you_mean, takes};
use crate::credentials::{SECRETS, site};
use crate::exit::usage;
use crate::target::Target;

pub(crate) type Options = BTreeMap<String, String>;

/// An empty value stands for the option's default.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    pub(crate) connection: Options,
    /// For every kind that takes them.
    pub(crate) read: Options,
    pub(crate) by_kind: BTreeMap<String, Options>,
}

impl Settings {
    pub(crate) fn parse(catalog: &Catalog, url: Option<&str>, sets: &[String]) -> Result<Self> {
        let mut settings = Self::default();
        sets.iter().try_for_each(|set| settings.set(catalog, set))?;
        settings.connection.extend(url.map(|url| ("url".to_owned(), url.to_owned())));
        // An unset shell variable must not send a private server's names to github.com.
        if settings.connection.get("url").is_some_and(|url| url.trim().is_empty()) {
            return Err(usage!("--url is empty; give the API's address, or leave it out"));
        }
        Ok(settings)
    }

    /// No error quotes the value, which may be a secret.
    fn set(&mut self, catalog: &Catalog, set: &str) -> Result<()> {
        let (name, value) =
            set.split_once('=').ok_or_else(|| usage!("--set takes [KIND:]NAME=VALUE"))?;
        let (kind, name) = match name.split_once(':') {
            Some((kind, name)) => (Some(catalog.kind(kind)?), name),
            None => (None, name),
        };
        let options = match kind {
            Some(kind) if takes(kind, name) => self.by_kind.entry(kind.name.clone()).or_default(),
            Some(KindInfo { name: kind, options, .. }) => {
                return Err(usage!(
                    "{kind} has no option '{name}'; it takes {}",
                    options.join(", ")
                ));
            }
            None if catalog.connection_options().any(|it| it == name) => &mut self.connection,
            None if catalog.read_options().any(|it| it == name) => &mut self.read,
            None => {
                let known = || catalog.connection_options().chain(catalog.read_options());
                let (guess, all) =
                    (did_you_mean(name, known()), Vec::from_iter(known()).join(", "));
                return Err(usage!("there is no option '{name}'; {guess}known: {all}"));
            }
        };
        options.insert(name.to_owned(), value.to_owned());
        Ok(())
    }

    /// The host that people know the server by.
    pub(crate) fn site(&self) -> String {
        let url = self.connection.get("url").map(|url| Url::parse(url.trim()));
        url.map_or_else(
            || "github.com".to_owned(),
            |url| url.map(|it| site(&it)).unwrap_or_default(),
        )
    }

    /// With every bare option, so that the plugin refuses one that does not apply.
    pub(crate) fn spec(&self, target: &Target, kind: &KindInfo) -> ReadSpec {
        let mut options = self.read.clone();
        options.extend(self.by_kind.get(&kind.name).cloned().unwrap_or_default());
        let given = options.into_iter().filter(|(_, value)| !value.is_empty());
        given.fold(ReadSpec::named(target.entity(kind)), |spec, (name, it)| spec.option(name, it))
    }

    /// For one read of several: with only the options that it takes.
    pub(crate) fn shared_spec(
        &self,
        catalog: &Catalog,
        target: &Target,
        kind: &KindInfo,
    ) -> ReadSpec {
        let mut spec = self.spec(target, kind);
        let for_wildcards = &catalog.description.wildcard_options;
        spec.options.retain(|name, _| {
            takes(kind, name) && (target.is_wildcard() || !for_wildcards.contains(name))
        });
        spec
    }

    /// An option that reaches none of the reads is a mistake.
    pub(crate) fn refuse_unused(&self, reads: &[(&KindInfo, &ReadSpec)]) -> Result<()> {
        let bare = self.read.iter().map(|option| (None, option));
        let scoped =
            self.by_kind.iter().flat_map(|(kind, all)| all.iter().map(move |it| (Some(kind), it)));
        for (scope, (name, value)) in bare.chain(scoped) {
            let is_used = reads.iter().any(|(kind, spec)| {
                scope.is_none_or(|scope| *scope == kind.name) && spec.options.contains_key(name)
            });
            if !is_used && !value.is_empty() {
                let scope = scope.map(|kind| format!("{kind}:")).unwrap_or_default();
                return Err(usage!(
                    "--set {scope}{name} applies to none of these kinds and targets; \
                     `pz-github schema KIND` lists a kind's options"
                ));
            }
        }
        Ok(())
    }

    pub(crate) fn overlay(&mut self, newer: &Self) {
        self.connection.extend(newer.connection.clone());
        self.read.extend(newer.read.clone());
        for (kind, options) in &newer.by_kind {
            self.by_kind.entry(kind.clone()).or_default().extend(options.clone());
        }
    }

    /// What a folder may remember: no secret, and no path that depends on the working directory.
    pub(crate) fn to_keep(&self) -> Result<Self> {
        let mut kept = self.clone();
        kept.connection
            .retain(|name, value| !value.is_empty() && !SECRETS.contains(&name.as_str()));
        kept.read.retain(|_, value| !value.is_empty());
        let base = std::path::Path::new(self.connection.get("base_dir").map_or("", String::as_str));
        for (name, value) in &mut kept.connection {
            if name.ends_with("_file") || name.ends_with("_dir") {
                let path = if name == "base_dir" { base.to_owned() } else { base.join(&value) };
                *value = std::path::absolute(path)?.to_string_lossy().into_owned();
            }
        }
        Ok(kept)
    }
}
