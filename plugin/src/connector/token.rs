//! The feed token: `<format>.<base64url of gzipped JSON>`. gzip keeps it small, and its checksum
//! reveals damage that would still parse.

use std::collections::BTreeMap;
use std::io::Read as _;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use flate2::Compression;
use flate2::read::{GzDecoder, GzEncoder};
use serde::{Deserialize, Serialize};

use super::entity::{Entity, Scope};
use crate::error::{Error, Result};
use crate::scan::{Job, Position, Resume};
use crate::time::Time;

/// Raise it for any change that an older build would misread, and keep reading the older ones.
const FORMAT: u32 = 1;
const MOST_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Token {
    entity: String,
    /// The positions say nothing of older rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    start_date: Option<Time>,
    /// Nor of changes to rows that were older than this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    lookback_seconds: Option<u64>,
    /// Nor, if this is set, of the files of merges.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    lacks_merges: bool,
    repositories: BTreeMap<u64, Position>,
}

impl Token {
    /// The token of a run that starts from `prior`, before it has moved.
    pub(super) fn after(prior: Option<&Self>, entity: &Entity, job: &Job) -> Self {
        let is_kept = |prior: &&Self| entity.scope == Scope::Wildcard && prior.covers(job);
        let repositories =
            prior.filter(is_kept).map(|it| it.repositories.clone()).unwrap_or_default();
        let lookback_seconds = job.list.method.looks_back().then_some(job.lookback.as_secs());
        Self {
            entity: entity.to_string(),
            start_date: job.start_date,
            lookback_seconds,
            lacks_merges: job.list.method.git().is_some() && !job.merges,
            repositories,
        }
    }

    pub(super) fn set(&mut self, repository_id: u64, position: Position) {
        self.repositories.insert(repository_id, position);
    }

    pub(super) fn len(&self) -> usize {
        self.repositories.len()
    }

    pub(super) fn encode(&self) -> std::io::Result<String> {
        let mut packed = Vec::new();
        GzEncoder::new(&serde_json::to_vec(self)?[..], Compression::best())
            .read_to_end(&mut packed)?;
        Ok(format!("{FORMAT}.{}", BASE64.encode(packed)))
    }

    pub(super) fn decode(text: &str, entity: &Entity) -> Result<Self> {
        let damaged =
            || Error::BadToken("is damaged, or was not made by this connector".to_owned());
        let (format, payload) = text.trim().split_once('.').ok_or_else(damaged)?;
        match format.parse::<u32>() {
            Ok(FORMAT) => {}
            Ok(newer) if newer > FORMAT => {
                let advice = "upgrade the connector to go on from it";
                return Err(Error::BadToken(format!("has the newer format {newer} ({advice})")));
            }
            _ => return Err(damaged()),
        }
        let (packed, mut json) = (BASE64.decode(payload).map_err(|_| damaged())?, Vec::new());
        GzDecoder::new(&packed[..])
            .take(MOST_BYTES)
            .read_to_end(&mut json)
            .map_err(|_| damaged())?;
        let token: Self = serde_json::from_slice(&json).map_err(|_| damaged())?;
        // Another owner or name may be a rename, which only GitHub can tell.
        if token.entity.splitn(3, '/').nth(2) != Some(entity.kind.name) {
            return Err(Error::BadToken(format!("was made for {}", token.entity)));
        }
        Ok(token)
    }

    pub(super) fn covers(&self, job: &Job) -> bool {
        !(self.lacks_merges && job.merges)
            && self.start_date <= job.start_date
            && self.lookback_seconds.is_none_or(|seconds| seconds >= job.lookback.as_secs())
    }

    /// None if the token has no position.
    pub(super) fn resume(&self, entity: &Entity, job: &Job) -> Option<Resume> {
        let mut positions = Some(self.repositories.clone()).filter(|it| !it.is_empty())?;
        if !self.covers(job) {
            positions.values_mut().for_each(|position| *position = Position::default());
        }
        let is_same = self.entity.eq_ignore_ascii_case(&entity.to_string());
        Some(Resume { positions, former_entity: (!is_same).then(|| self.entity.clone()) })
    }
}
