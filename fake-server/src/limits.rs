//! Hourly budgets, and what each caller has been told about its limits.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{Caller, Config, HOUR, Reply, Time};

/// Each has a budget of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Resource {
    Core,
    Graphql,
    Search,
}

impl Resource {
    pub(crate) const ALL: [Self; 3] = [Self::Core, Self::Graphql, Self::Search];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Core => "core",
            Self::Graphql => "graphql",
            Self::Search => "search",
        }
    }
}

/// One budget at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    pub resource: Resource,
    pub limit: u64,
    pub used: u64,
    pub reset: Time,
}

impl Usage {
    pub fn remaining(&self) -> u64 {
        self.limit.saturating_sub(self.used)
    }

    pub(crate) fn describe_in(&self, reply: Reply) -> Reply {
        reply
            .with_default_header("x-ratelimit-limit", self.limit)
            .with_default_header("x-ratelimit-remaining", self.remaining())
            .with_default_header("x-ratelimit-used", self.used)
            .with_default_header("x-ratelimit-reset", self.reset)
            .with_default_header("x-ratelimit-resource", self.resource.name())
    }

    pub(crate) fn to_json(self) -> Value {
        json!({
            "limit": self.limit,
            "used": self.used,
            "remaining": self.remaining(),
            "reset": self.reset,
        })
    }
}

#[derive(Debug, Default)]
pub(crate) struct Limits {
    /// What is used, and when that is forgotten.
    windows: BTreeMap<(Caller, Resource), (u64, Time)>,
    warned_until: BTreeMap<(Caller, Option<Resource>), Time>,
}

/// A reply has told a caller to wait.
#[derive(Debug)]
pub(crate) struct Warning {
    pub caller: Caller,
    /// `None` for a secondary limit, which holds for every resource.
    pub resource: Option<Resource>,
    pub until: Time,
}

impl Limits {
    pub(crate) fn usage(
        &self,
        caller: &Caller,
        resource: Resource,
        limit: u64,
        now: Time,
    ) -> Usage {
        let window =
            self.windows.get(&(caller.clone(), resource)).filter(|(_, reset)| now < *reset);
        let (used, reset) = window.copied().unwrap_or((0, now + HOUR));
        Usage { resource, limit, used, reset }
    }

    /// The hour starts with the first use.
    pub(crate) fn save(&mut self, caller: &Caller, usage: Usage) {
        self.windows.insert((caller.clone(), usage.resource), (usage.used, usage.reset));
    }

    pub(crate) fn note_warning(&mut self, Warning { caller, resource, until }: Warning) {
        let known = self.warned_until.entry((caller, resource)).or_insert(until);
        *known = until.max(*known);
    }

    pub(crate) fn is_warned(&self, caller: &Caller, resource: Resource, now: Time) -> bool {
        [None, Some(resource)].into_iter().any(|resource| {
            self.warned_until.get(&(caller.clone(), resource)).is_some_and(|until| now < *until)
        })
    }
}

/// The reply for a spent budget. `status` is for REST; GraphQL refuses inside a 200.
pub(crate) fn refusal(config: &Config, resource: Resource, status: u16, caller: &Caller) -> Reply {
    let who = match caller {
        Caller::User(login) => format!("user ID {}", crate::User::named(login).id),
        Caller::Installation(id) => format!("installation ID {id}"),
        _ => "127.0.0.1".into(),
    };
    let message = format!("API rate limit exceeded for {who}.");
    if resource == Resource::Graphql {
        let error = json!({ "type": config.graphql.limit_type, "message": message });
        return Reply::value(200, &json!({ "errors": [error] }));
    }
    Reply::error(status, &message)
}

/// What a reply's headers tell the client to stay away from, and until when.
pub(crate) fn announced_end(
    reply: &Reply,
    resource: Resource,
    now: Time,
) -> Option<(Option<Resource>, Time)> {
    let number = |name| reply.header(name)?.parse::<Time>().ok();
    match number("retry-after") {
        Some(seconds) if matches!(reply.status, 403 | 429) => {
            Some((None, now.saturating_add(seconds)))
        }
        _ if number("x-ratelimit-remaining") == Some(0) => {
            Some((Some(resource), number("x-ratelimit-reset")?))
        }
        _ => None,
    }
}
