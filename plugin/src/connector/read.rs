//! A read spec, checked and resolved without a request.

use std::collections::BTreeSet;
use std::time::Duration;

use pz_plugin_abi::{self as abi, ErrorCode, ReadSpec};

use super::entity::{Entity, Scope};
use super::mode::{self, Cursor};
use super::options::read::{
    self as options, ARCHIVED, ENTITY, EXCLUDE_REPOS, FEED, FORKS, LOOKBACK, MAX_REQUESTS,
    MAX_SECONDS, MERGES, PER_PAGE, REF, REFRESH_OPEN, REPOS, SECRET_TYPES, SETTLE, SKIP_UNREADABLE,
    START_DATE, WORKFLOW,
};
use super::options::{Given, quoted};
use super::selection::select;
use super::token::Token;
use crate::catalog::{Kind, REPOSITORIES};
use crate::decode::{Column, Decoder, Shapes};
use crate::github::{Client, Terms};
use crate::scan::{Job, Mode, SecretTypes, Slots, Target, Wildcard};

const WATERMARK_SETTLE: u64 = 30;
const FEED_SETTLE: u64 = 3600;
/// GitHub lists these only when they are named. MySQL's has had two names.
const GENERIC_SECRETS: [&str; 12] = [
    "ec_private_key",
    "generic_private_key",
    "http_basic_authentication_header",
    "http_bearer_authentication_header",
    "mongodb_connection_string",
    "mysql_connection_string",
    "mysql_connection_url",
    "openssh_private_key",
    "password",
    "pgp_private_key",
    "postgres_connection_string",
    "rsa_private_key",
];

#[derive(Debug)]
pub(super) struct Read {
    pub(super) entity: Entity,
    pub(super) job: Job,
    pub(super) prior_token: Option<Token>,
    pub(super) warning: Option<String>,
    max_duration: Option<Duration>,
}

impl Read {
    pub(super) fn resolve(spec: &ReadSpec, client: &Client) -> abi::Result<Self> {
        let mut given = options::given(&spec.options);
        let read = Self::from_options(spec, &mut given);
        if let Some(Self { entity, .. }) = &read
            && entity.kind.needs_credential()
            && client.settings.credential.is_anonymous()
        {
            given.problems.push(format!(
                "{} comes from GitHub's GraphQL API, which needs a credential; set 'token' or 'app_id'",
                entity.kind.name
            ));
        }
        if let Some(Target::Wildcard(wildcard)) = read.as_ref().map(|read| &read.job.target)
            && let Some(server) = wildcard.partition.as_ref().and_then(|it| it.server.as_ref())
            && *server != client.settings.api.origin()
        {
            let server = quoted(server);
            given.problems.push(format!("the partition was planned for {server}; set 'url' to it"));
        }
        let mut read = read.filter(|_| given.problems.is_empty()).ok_or_else(|| {
            let name = quoted(&spec.name);
            let line =
                |problem: &String| client.secrets.scrub(&format!("dataset {name}: {problem}"));
            let problems: Vec<_> = given.problems.iter().map(line).collect();
            abi::Error::new(ErrorCode::InvalidConfig, format!("github: {}", problems.join("; ")))
        })?;
        if let Some(text) = spec.prior_token.as_deref().filter(|text| !text.trim().is_empty()) {
            let token = Token::decode(text, &read.entity);
            read.prior_token =
                Some(token.map_err(|error| client.secrets.report(&read.context(), &error))?);
        }
        Ok(read)
    }

    fn context(&self) -> String {
        format!("reading {}", self.entity)
    }

    pub(super) fn terms(&self, client: &Client) -> Terms {
        Terms {
            context: self.context(),
            owner: self.entity.owner.clone(),
            repository: match &self.entity.scope {
                Scope::Repository(name) => Some(name.clone()),
                Scope::Wildcard | Scope::Owner => None,
            },
            timeout: client.settings.timeout,
            max_wait: client.settings.max_wait,
            max_duration: self.max_duration,
        }
    }

    pub(super) fn from_options(spec: &ReadSpec, given: &mut Given<'_>) -> Option<Self> {
        let entity = given.text(&ENTITY).unwrap_or_else(|| spec.name.clone());
        let entity =
            Entity::parse(&entity).map_or_else(|problem| given.refuse(&ENTITY, problem), Some);
        let per_page = given.number(&PER_PAGE) as usize;
        let git_ref = given.text(&REF).filter(|name| !name.is_empty());
        let is_feed = given.flag(&FEED);
        let start_date = given.time(&START_DATE);
        let settle =
            given.integer(&SETTLE).unwrap_or(if is_feed { FEED_SETTLE } else { WATERMARK_SETTLE });
        let lookback = Duration::from_hours(24 * given.number(&LOOKBACK));
        let max_requests = given.integer(&MAX_REQUESTS);
        let max_duration = given.integer(&MAX_SECONDS).map(Duration::from_secs);
        let refresh_open = given.flag(&REFRESH_OPEN);
        let merges = given.flag(&MERGES);
        let workflows = given.names(&WORKFLOW).unwrap_or_default();
        let secret_types = secret_types(given);
        let skip_unreadable = given.flag(&SKIP_UNREADABLE);
        let cursor = Cursor::of(spec, given, is_feed);
        let wildcard = wildcard(spec, given);

        let entity = entity?;
        let (kind, is_wildcard) = (entity.kind, entity.scope == Scope::Wildcard);
        options::refuse_what_does_not_apply(given, kind, is_wildcard, is_feed);
        let mut job = Job {
            target: if is_wildcard { Target::Wildcard(Box::new(wildcard)) } else { Target::Named },
            per_page,
            git_ref,
            start_date,
            settle: Duration::from_secs(settle),
            lookback,
            max_requests,
            refresh_open,
            merges,
            secret_types,
            skip_unreadable,
            workflows: workflows.iter().map(|name| name.to_lowercase()).collect(),
            ..full_read(kind, &select(kind, is_wildcard, given, spec.columns.as_deref()))
        };
        let (mode, warning) = mode::choose(kind, is_feed, cursor, &mut job.shapes, given)?;
        job.mode = mode;
        Some(Self { entity, job, prior_token: None, warning, max_duration })
    }
}

fn full_read(kind: &Kind, columns: &[Column]) -> Job {
    let mut shapes = Shapes::default();
    let source = |name: &str| kind.column(name).map(|column| column.source);
    let key = kind.key.iter().filter_map(|name| source(name));
    Job {
        slots: Slots::new(&mut shapes, &kind.list, key, kind.cursor.and_then(source)),
        decoder: Decoder::new(columns, &mut shapes),
        shapes,
        list: kind.list,
        target: Target::Named,
        mode: Mode::Full,
        per_page: 100,
        git_ref: None,
        start_date: None,
        settle: Duration::ZERO,
        lookback: Duration::ZERO,
        max_requests: None,
        refresh_open: false,
        merges: false,
        workflows: Vec::new(),
        secret_types: SecretTypes { default: true, named: Vec::new() },
        skip_unreadable: false,
        permission: kind.permission,
    }
}

fn secret_types(given: &mut Given<'_>) -> SecretTypes {
    let typed = given.names(&SECRET_TYPES).unwrap_or_default();
    let mut named: BTreeSet<_> = typed.iter().map(|name| name.to_lowercase()).collect();
    let (all, default) = (named.remove("all"), named.remove("default"));
    named.extend(GENERIC_SECRETS.iter().filter(|_| all).map(|name| (*name).to_owned()));
    SecretTypes { default: all || default || named.is_empty(), named: Vec::from_iter(named) }
}

fn wildcard(spec: &ReadSpec, given: &mut Given<'_>) -> Wildcard {
    let partition = spec.partition.as_ref().map(serde::Deserialize::deserialize).transpose();
    if partition.is_err() {
        given.problems.push("the partition is not one that 'plan' made".to_owned());
    }
    Wildcard {
        listing: full_read(&REPOSITORIES, &Wildcard::COLUMNS),
        include: given.names(&REPOS).unwrap_or_default(),
        exclude: given.names(&EXCLUDE_REPOS).unwrap_or_default(),
        forks: given.flag(&FORKS),
        archived: given.flag(&ARCHIVED),
        partition: partition.unwrap_or_default(),
    }
}
