//! Hourly budgets, and what each caller has been told about its limits.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{Caller, HOUR, Reply, Time};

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
    warned_until: BTreeMap<Caller, Time>,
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

    pub(crate) fn note_warning(&mut self, caller: Caller, until: Time) {
        let known = self.warned_until.entry(caller).or_insert(until);
        *known = until.max(*known);
    }

    pub(crate) fn is_warned(&self, caller: &Caller, now: Time) -> bool {
        self.warned_until.get(caller).is_some_and(|until| now < *until)
    }
}

pub(crate) fn refusal(status: u16, caller: &Caller) -> Reply {
    let who = match caller {
        Caller::User(login) => format!("user ID {}", crate::User::named(login).id),
        Caller::Installation(id) => format!("installation ID {id}"),
        _ => "127.0.0.1".into(),
    };
    Reply::error(status, &format!("API rate limit exceeded for {who}."))
}

/// The time until which a reply's headers tell the client to stay away.
pub(crate) fn announced_end(reply: &Reply, now: Time) -> Option<Time> {
    let number = |name| reply.header(name)?.parse::<Time>().ok();
    match number("retry-after") {
        Some(seconds) if matches!(reply.status, 403 | 429) => Some(now.saturating_add(seconds)),
        _ => number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0)),
    }
}
