//! An object's id.

use std::fmt;

use serde::{Deserialize, Serialize};

const SHA1_BYTES: usize = 20;
const SHA256_BYTES: usize = 32;

/// The only outside value that git is ever told to look up, so none can become an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Id {
    bytes: [u8; SHA256_BYTES],
    is_sha256: bool,
}

impl Id {
    /// From all its hexadecimal digits.
    pub(crate) fn parse(digits: impl AsRef<[u8]>) -> Option<Self> {
        let (mut bytes, length) = ([0; SHA256_BYTES], digits.as_ref().len() / 2);
        hex::decode_to_slice(digits, bytes.get_mut(..length)?).ok()?;
        matches!(length, SHA1_BYTES | SHA256_BYTES)
            .then_some(Self { bytes, is_sha256: length == SHA256_BYTES })
    }

    pub(super) fn format(self) -> &'static str {
        if self.is_sha256 { "sha256" } else { "sha1" }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let length = if self.is_sha256 { SHA256_BYTES } else { SHA1_BYTES };
        f.write_str(&hex::encode(&self.bytes[..length]))
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for Id {
    type Error = &'static str;

    fn try_from(digits: String) -> Result<Self, Self::Error> {
        Self::parse(digits).ok_or("not a commit id")
    }
}
