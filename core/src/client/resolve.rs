//! A read, checked and resolved without a request.

use std::collections::BTreeSet;
use std::time::Duration;

use super::selection::select;
use super::{Checkpoint, Entity, ReadOptions, Target, mode};
use crate::catalog::{Kind, REPOSITORIES};
use crate::decode::{Column, Decoder, Projections};
use crate::error::{Error, ErrorKind};
use crate::github::{SessionConfig, Shared};
use crate::scan::{
    Filter, List, Mode, ReadPlan, RepoSet, Repositories, ScanFields, SecretTypes, Watch, Wildcard,
};
use crate::text::quoted;

const WATERMARK_SETTLE: u64 = 30;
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
    pub(super) plan: ReadPlan,
    pub(super) prior: Option<Checkpoint>,
    pub(super) warning: Option<String>,
}

impl Read {
    pub(super) fn resolve(
        entity: &Entity,
        options: &ReadOptions,
        shared: &Shared,
    ) -> Result<Self, Error> {
        let (read, mut problems) = Self::from_options(entity, options);
        let (api, context) = (&shared.config.api, format!("reading {entity}"));
        if entity.kind.needs_credential() && shared.config.credential.is_anonymous() {
            problems.push(format!(
                "{} comes from GitHub's GraphQL API, which needs a credential; set 'token' or 'app_id'",
                entity.kind.name
            ));
        }
        if let Some(pasted) = entity.target.site.as_ref().filter(|site| **site != api.site()) {
            problems.push(format!(
                "that address is on {pasted}, not on {}; set 'url' to its API's address, such as \
                 https://{pasted}/api/v3",
                api.site()
            ));
        }
        let planned_for = options.partition.as_ref().and_then(|it| it.server.as_ref());
        if let Some(server) = planned_for.filter(|server| **server != api.origin()) {
            problems
                .push(format!("the partition was planned for {}; set 'url' to it", quoted(server)));
        }
        if !problems.is_empty() {
            let problems = problems.iter().map(|it| shared.secrets.scrub(it)).collect();
            return Err(Error::new(ErrorKind::InvalidConfig, &context, problems));
        }
        let fits = read.prior.as_ref().map_or(Ok(()), |prior| prior.require_kind(entity.kind));
        fits.map(|()| read).map_err(|cause| shared.secrets.report(&context, &cause))
    }

    /// The read is of use only if there is no problem.
    pub(super) fn from_options(entity: &Entity, given: &ReadOptions) -> (Self, Vec<String>) {
        let (kind, is_wildcard) = (entity.kind, entity.target.is_wildcard());
        let mut problems = [given.problems(), given.misplaced(kind, is_wildcard)].concat();
        let options = given.with_defaults();
        let can_choose = kind.parents().is_some_and(|it| it.can_be_chosen) && options.set.is_some();
        if options.parents.is_some() && !can_choose {
            problems.push(format!("this read of {} cannot choose its parents", kind.name));
        }
        let is_on = |flag: Option<bool>| flag == Some(true);
        let settle = match is_on(options.feed) {
            true => options.feed_settle(),
            false => Duration::from_secs(options.settle_seconds.unwrap_or(WATERMARK_SETTLE)),
        };
        let wildcard = || Wildcard {
            listing: listing(),
            filter: filter(&options),
            partition: options.partition.clone(),
        };
        let mut plan = ReadPlan {
            target: match is_wildcard {
                true => Repositories::Wildcard(Box::new(wildcard())),
                false => Repositories::Named,
            },
            set: options.set.clone().filter(|_| !kind.is_of_owner()),
            parents: options.parents.clone(),
            per_page: options.per_page.unwrap_or_default() as usize,
            git_ref: options.git_ref.clone().filter(|name| !name.is_empty()),
            start_date: options.start().map(Into::into),
            settle,
            list: list(kind, &options),
            lookback: Duration::from_secs(
                options.lookback_days.unwrap_or_default().saturating_mul(86_400),
            ),
            max_requests: options.max_requests,
            refresh_open: is_on(options.refresh_open),
            recheck_days: options.recheck_days_of(kind),
            merges: is_on(options.merges),
            secret_types: secret_types(&options),
            skip_unreadable: is_on(options.skip_unreadable),
            workflows: options.workflow.iter().flatten().map(|it| it.to_lowercase()).collect(),
            ..full_read(kind, &select(kind, is_wildcard, &options, &mut problems))
        };
        let warning;
        (plan.mode, warning) = mode::choose(kind, &options, &mut plan.projections, &mut problems);
        (Self { entity: entity.clone(), plan, prior: options.checkpoint, warning }, problems)
    }
}

pub(super) fn session_config(context: String, target: &Target, shared: &Shared) -> SessionConfig {
    SessionConfig {
        context,
        owner: target.owner().to_owned(),
        repository: target.repository().map(str::to_owned),
        timeout: shared.config.timeout,
        max_wait: shared.config.max_wait,
        max_duration: None,
    }
}

/// Reads an owner's repositories for a [`RepoSet`].
pub(super) fn listing() -> ReadPlan {
    full_read(&REPOSITORIES, &RepoSet::COLUMNS)
}

fn full_read(kind: &Kind, columns: &[Column]) -> ReadPlan {
    let mut projections = Projections::default();
    let source = |name: &str| kind.column(name).map(|column| column.source);
    let key = kind.key.iter().filter_map(|name| source(name));
    ReadPlan {
        fields: ScanFields::new(&mut projections, &kind.list, key, kind.cursor.and_then(source)),
        decoder: Decoder::new(columns, &mut projections),
        projections,
        kind: kind.name,
        list: kind.list,
        target: Repositories::Named,
        set: None,
        parents: None,
        mode: Mode::Full,
        per_page: 100,
        git_ref: None,
        start_date: None,
        settle: Duration::ZERO,
        lookback: Duration::ZERO,
        max_requests: None,
        refresh_open: false,
        recheck_days: 0,
        merges: false,
        workflows: Vec::new(),
        secret_types: SecretTypes { default: true, named: Vec::new() },
        skip_unreadable: false,
        permission: kind.permission,
    }
}

/// The organization's list is asked only for the default types of secrets.
pub(super) fn list(kind: &Kind, options: &ReadOptions) -> List {
    match secret_types(options).named.is_empty() {
        true => kind.list,
        false => kind.list.watched_by(Watch::Nothing),
    }
}

fn secret_types(options: &ReadOptions) -> SecretTypes {
    let typed = options.secret_types.iter().flatten();
    let mut named: BTreeSet<_> = typed.map(|name| name.to_lowercase()).collect();
    let (all, default) = (named.remove("all"), named.remove("default"));
    named.extend(GENERIC_SECRETS.iter().filter(|_| all).map(|name| (*name).to_owned()));
    SecretTypes { default: all || default || named.is_empty(), named: Vec::from_iter(named) }
}

pub(super) fn filter(options: &ReadOptions) -> Filter {
    Filter {
        include: options.repos.clone().unwrap_or_default(),
        exclude: options.exclude_repos.clone().unwrap_or_default(),
        forks: options.forks == Some(true),
        archived: options.archived != Some(false),
    }
}
