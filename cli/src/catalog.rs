//! The plugin's description, looked up by the names that people type.

use anyhow::Result;
use pz_github_plugin::GitHub;
use pz_plugin_abi::client::Plugin;
use pz_plugin_abi::{Description, KindInfo};
use serde_json::Value;

use crate::exit::usage;

const OF_OWNER: &str = "-/";
/// What `check` tries unless told. The others are often switched off or need more than read access,
/// and a kind that joined these would fail a script that passed before.
const CORE_KINDS: &str = "issues pulls issues/comments commits releases actions/runs pulls/reviews \
    pulls/comments pulls/conversation pulls/commits pulls/stats pulls/timeline issues/timeline \
    git/commits commits/files commits/authors pulls/commits/files branches deployments \
    deployments/statuses -/repos -/members -/projects -/issue-types -/issue-fields";

#[derive(Debug)]
pub(crate) struct Catalog {
    pub(crate) plugin: Plugin,
    pub(crate) description: Description,
}

impl Catalog {
    pub(crate) fn load() -> Result<Self> {
        let plugin = Plugin::linked::<GitHub>();
        Ok(Self { plugin, description: plugin.describe()? })
    }

    pub(crate) fn kinds(&self) -> &[KindInfo] {
        &self.description.kinds
    }

    /// By its own name or its folder's.
    pub(crate) fn kind(&self, typed: &str) -> Result<&KindInfo> {
        let folder = folder_name(&typed.trim().to_lowercase());
        self.kinds().iter().find(|kind| folder_name(&kind.name) == folder).ok_or_else(|| {
            let guess = did_you_mean(typed, self.kinds().iter().map(|kind| kind.name.as_str()));
            usage!("there is no kind '{typed}'; {guess}`pz-github kinds` lists them")
        })
    }

    /// In the catalogue's order, and each once.
    pub(crate) fn kinds_named(&self, typed: &[impl AsRef<str>]) -> Result<Vec<&KindInfo>> {
        let named =
            typed.iter().map(|name| self.kind(name.as_ref())).collect::<Result<Vec<_>>>()?;
        Ok(self.kinds().iter().filter(|kind| named.contains(kind)).collect())
    }

    pub(crate) fn core_kinds(&self) -> Result<Vec<&KindInfo>> {
        self.kinds_named(&Vec::from_iter(CORE_KINDS.split_whitespace()))
    }

    pub(crate) fn connection_options(&self) -> impl Iterator<Item = &str> {
        property_names(&self.description.connection_options)
    }

    pub(crate) fn read_options(&self) -> impl Iterator<Item = &str> {
        property_names(&self.description.read_options)
    }
}

fn property_names(schema: &Value) -> impl Iterator<Item = &str> {
    schema["properties"].as_object().into_iter().flatten().map(|(name, _)| name.as_str())
}

pub(crate) fn is_of_owner(kind: &KindInfo) -> bool {
    kind.name.starts_with(OF_OWNER)
}

pub(crate) fn takes(kind: &KindInfo, option: &str) -> bool {
    kind.options.iter().any(|name| name == option)
}

pub(crate) fn folder_name(kind: &str) -> String {
    match kind {
        // A repository has teams too.
        "-/teams" => "owner_teams".to_owned(),
        _ => kind.trim_start_matches(OF_OWNER).replace('/', "_"),
    }
}

/// `did you mean 'x'? `, or nothing if no name is close.
pub(crate) fn did_you_mean<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> String {
    let scored = names.map(|name| (strsim::jaro_winkler(typed, name), name));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((score, name)) if score > 0.8 => format!("did you mean '{name}'? "),
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_has_a_folder_of_its_own() {
        let catalog = Catalog::load().unwrap();
        for kind in catalog.kinds() {
            assert_eq!(catalog.kind(&folder_name(&kind.name)).unwrap().name, kind.name);
        }
    }

    #[test]
    fn children_are_filed_under_their_parent() {
        let catalog = Catalog::load().unwrap();
        for kind in catalog.kinds().iter().filter(|kind| !kind.parent_key.is_empty()) {
            assert_eq!(kind.anchor.as_ref(), kind.parent_key.last(), "{}", kind.name);
        }
    }
}
