//! Ids that both APIs must agree on.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use crate::digest;

/// An id for things that the store knows by name only.
pub(crate) fn id_of_name(name: &str) -> u64 {
    name.bytes().fold(0, |id, byte| digest::shuffled(id, byte.into())) % 10_000_000_000
}

/// A global id. The prefix is `R` for a repository, `I` for an issue, `PR` for a pull and `DE`
/// for a deployment.
pub fn node_id(prefix: &str, id: u64) -> String {
    format!("{prefix}_kwDO{}", URL_SAFE_NO_PAD.encode(id.to_be_bytes()))
}

pub(crate) fn parse_node_id(text: &str) -> Option<(&str, u64)> {
    let (prefix, id) = text.split_once("_kwDO")?;
    Some((prefix, u64::from_be_bytes(URL_SAFE_NO_PAD.decode(id).ok()?.try_into().ok()?)))
}
