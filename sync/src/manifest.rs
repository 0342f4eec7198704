//! The configuration as a destination stores it.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use crate::error::{Context, parse};
use crate::{Error, Result, SyncConfig};

/// Raise it for any change that an older build would misread, and keep reading the older ones.
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Manifest<T> {
    format: u32,
    #[serde(flatten)]
    config: T,
}

pub(crate) fn write(config: &SyncConfig) -> Result<String> {
    let text = serde_json::to_string_pretty(&Manifest { format: FORMAT, config });
    Ok(text.or_cannot("write", "the configuration")? + "\n")
}

pub(crate) fn read(text: &str, place: impl Display) -> Result<SyncConfig> {
    let fix = "restore it, or sync to a new folder, bucket or schema";
    match parse::<Manifest<serde_json::Value>>(text, &place, fix)?.format {
        FORMAT => Ok(parse::<Manifest<SyncConfig>>(text, &place, fix)?.config),
        format => Err(Error::Storage(format!(
            "{place} has format {format}, and this version knows {FORMAT}; upgrade pz-github"
        ))),
    }
}

/// What may be written to, and believed of, storage that other machines use: nothing that says
/// where a credential goes or whom to trust, and no local path.
pub(crate) fn for_sharing(config: &SyncConfig) -> SyncConfig {
    let mut config = config.clone();
    config.options.connection.retain(|name, _| {
        !["url", "token", "private_key"].contains(&name.as_str())
            && !name.ends_with("_file")
            && !name.ends_with("_dir")
    });
    config
}
