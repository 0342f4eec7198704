//! The feed token: `<format>.<base64url of gzipped JSON>`. gzip keeps it small, and its checksum
//! reveals damage that would still parse.

use std::collections::BTreeMap;
use std::fmt;
use std::io::Read as _;
use std::str::FromStr;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use flate2::Compression;
use flate2::read::{GzDecoder, GzEncoder};
use serde::{Deserialize, Serialize};

use super::Entity;
use crate::catalog::Kind;
use crate::error::{Cause, Error, Result};
use crate::github::Secrets;
use crate::scan::{PriorRun, ReadPlan, RepoCheckpoint};
use crate::time::Time;

/// Raise it for any change that an older build would misread, and keep reading the older ones.
const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 64 << 20;

/// Where a feed stands in each of its repositories. As text it is the feed's token, which every
/// later release can go on from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkpoint {
    entity: String,
    /// The checkpoints say nothing of older rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    start_date: Option<Time>,
    /// Nor of changes to rows that were older than this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    lookback_seconds: Option<u64>,
    /// Nor, if this is set, of the files of merges.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    lacks_merges: bool,
    repositories: BTreeMap<u64, RepoCheckpoint>,
}

impl Checkpoint {
    /// The token of a run that starts from `prior`, before it has moved.
    pub(super) fn after(prior: Option<&Self>, entity: &Entity, plan: &ReadPlan) -> Self {
        let is_kept = |prior: &&Self| entity.target.is_wildcard() && prior.covers(plan);
        let repositories =
            prior.filter(is_kept).map(|it| it.repositories.clone()).unwrap_or_default();
        let lookback_seconds = plan.list.source.looks_back().then_some(plan.lookback.as_secs());
        Self {
            entity: entity.to_string(),
            start_date: plan.start_date,
            lookback_seconds,
            lacks_merges: plan.list.source.git().is_some() && !plan.merges,
            repositories,
        }
    }

    pub(super) fn set(&mut self, repository_id: u64, checkpoint: RepoCheckpoint) {
        self.repositories.insert(repository_id, checkpoint);
    }

    /// The ids of the repositories that it has a position in.
    pub fn repositories(&self) -> impl ExactSizeIterator<Item = u64> {
        self.repositories.keys().copied()
    }

    /// Whether it has a position in the repository.
    pub fn contains(&self, repository_id: u64) -> bool {
        self.repositories.contains_key(&repository_id)
    }

    /// Makes the next run read one repository from its start.
    pub fn forget(&mut self, repository_id: u64) {
        self.repositories.remove(&repository_id);
    }

    fn decode(text: &str) -> Result<Self> {
        let damaged =
            || Cause::BadToken("is damaged, or was not made by this connector".to_owned());
        let (format, payload) = text.trim().split_once('.').ok_or_else(damaged)?;
        match format.parse::<u32>() {
            Ok(FORMAT) => {}
            Ok(newer) if newer > FORMAT => {
                let advice = "upgrade the connector to go on from it";
                return Err(Cause::BadToken(format!("has the newer format {newer} ({advice})")));
            }
            _ => return Err(damaged()),
        }
        let (packed, mut json) = (BASE64.decode(payload).map_err(|_| damaged())?, Vec::new());
        GzDecoder::new(&packed[..])
            .take(MAX_BYTES)
            .read_to_end(&mut json)
            .map_err(|_| damaged())?;
        serde_json::from_slice(&json).map_err(|_| damaged())
    }

    /// Another owner or name may be a rename, which only GitHub can tell.
    pub(super) fn require_kind(&self, kind: &Kind) -> Result<()> {
        let parts = if kind.is_of_owner() { 2 } else { 3 };
        match self.entity.splitn(parts, '/').nth(parts - 1) == Some(kind.name) {
            true => Ok(()),
            false => Err(Cause::BadToken(format!("was made for {}", self.entity))),
        }
    }

    pub(super) fn covers(&self, plan: &ReadPlan) -> bool {
        !(self.lacks_merges && plan.merges)
            && self.start_date <= plan.start_date
            && self.lookback_seconds.is_none_or(|seconds| seconds >= plan.lookback.as_secs())
    }

    /// None if the token has no position.
    pub(super) fn resume(&self, entity: &Entity, plan: &ReadPlan) -> Option<PriorRun> {
        let mut checkpoints = Some(self.repositories.clone()).filter(|it| !it.is_empty())?;
        if !self.covers(plan) {
            checkpoints.values_mut().for_each(|checkpoint| *checkpoint = RepoCheckpoint::default());
        }
        let is_same = self.entity.eq_ignore_ascii_case(&entity.to_string());
        Some(PriorRun { checkpoints, former_entity: (!is_same).then(|| self.entity.clone()) })
    }
}

impl fmt::Display for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (json, mut packed) = (serde_json::to_vec(self).map_err(|_| fmt::Error)?, Vec::new());
        let mut encoder = GzEncoder::new(&json[..], Compression::default());
        encoder.read_to_end(&mut packed).map_err(|_| fmt::Error)?;
        write!(f, "{FORMAT}.{}", BASE64.encode(packed))
    }
}

impl FromStr for Checkpoint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::decode(text).map_err(|cause| Secrets::default().report("", &cause))
    }
}
