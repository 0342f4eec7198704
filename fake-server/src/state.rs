//! Everything a server knows. It sits behind one lock, so a page is always one snapshot.

use std::any::Any;
use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use crate::limits::Limits;
use crate::load::Load;
use crate::{
    Accounts, Breakage, Caller, Clock, Config, Fault, LOGIN, OwnerMut, RepoMut, Request, Resource,
    Store, Time, Usage, User,
};

type Hook = Box<dyn FnMut(&mut State, &Request) -> Option<Fault> + Send>;

pub struct State {
    pub config: Config,
    pub clock: Clock,
    pub store: Store,
    pub accounts: Accounts,
    pub traffic: Traffic,
    /// For git's next requests, which no other fault and no hook touches. `None` lets one pass.
    pub git_faults: VecDeque<Option<Fault>>,
    /// By node id.
    pub broken: BTreeMap<String, Breakage>,
    pub(crate) limits: Limits,
    pub(crate) load: Load,
    pub(crate) failing_repos: BTreeMap<String, Fault>,
    pub(crate) hook_panic: Option<Box<dyn Any + Send>>,
    queued_faults: VecDeque<Option<Fault>>,
    hook: Option<Hook>,
    hook_replaced: bool,
}

/// What clients have done. Take it with [`std::mem::take`] to count afresh.
#[derive(Clone, Debug, Default)]
pub struct Traffic {
    /// In order of arrival. Empty if [`Config::record`] is off; the counts go on.
    pub records: Vec<Record>,
    /// REST and GraphQL alike, as are `charged` and `while_limited`.
    pub requests: u64,
    pub charged: u64,
    /// The requests that went to GraphQL, and the points that they cost.
    pub queries: u64,
    pub points: u64,
    pub while_limited: u64,
    /// The requests that [`Config::secondary_limits`] refused.
    pub secondary_refusals: u64,
    /// What [`Config::server_time`] charged in all, and for GraphQL alone.
    pub server_time: Duration,
    pub graphql_time: Duration,
    /// The queries that went over its limit.
    pub timeouts: u64,
    /// The most requests that awaited their response at once. Set [`Config::latency`] to give
    /// them time to overlap.
    pub peak_concurrency: usize,
    /// git's requests, which count nowhere else, and those among them that ask for objects.
    pub git_requests: u64,
    pub git_fetches: u64,
}

#[derive(Clone, Debug)]
pub struct Record {
    /// With the text and variables of a query, in [`Request::graphql`].
    pub request: Request,
    /// `None` if the credential was refused.
    pub caller: Option<Caller>,
    /// `None` for a hang, a reset or raw bytes.
    pub status: Option<u16>,
    pub charged: bool,
    /// What a GraphQL query cost. 0 for REST.
    pub points: u64,
    /// An earlier response had told this caller to wait, and the wait had not ended. A spent
    /// budget counts for its own resource only.
    pub while_limited: bool,
    pub time: Time,
}

impl State {
    pub(crate) fn new(config: Config) -> Self {
        let mut store = Store::default();
        store.add_owner(User::named(LOGIN), config.clock.now());
        Self {
            clock: config.clock,
            config,
            store,
            accounts: Accounts::new(),
            traffic: Traffic::default(),
            git_faults: VecDeque::new(),
            broken: BTreeMap::new(),
            limits: Limits::default(),
            load: Load::default(),
            failing_repos: BTreeMap::new(),
            hook_panic: None,
            queued_faults: VecDeque::new(),
            hook: None,
            hook_replaced: false,
        }
    }

    /// Makes an empty public repository, in place of any with this `owner/name`. An owner that
    /// is not known yet is made an organisation.
    pub fn create_repo(&mut self, full_name: &str) -> RepoMut<'_> {
        let now = self.clock.now();
        RepoMut::new(self.store.create(full_name, now), now)
    }

    /// # Panics
    /// If there is no such repository. [`Store::get`] asks without panicking.
    #[track_caller]
    #[expect(clippy::panic, reason = "an unknown name is a mistake in the calling test")]
    pub fn repo(&mut self, full_name: &str) -> RepoMut<'_> {
        match self.store.get_mut(full_name) {
            Some(repo) => RepoMut::new(repo, self.clock.now()),
            None => panic!("the fake server has no repository '{full_name}'"),
        }
    }

    /// Makes an organisation. An owner with this login keeps what it has.
    pub fn create_organization(&mut self, login: &str) -> OwnerMut<'_> {
        let now = self.clock.now();
        OwnerMut { owner: self.store.add_owner(User::organization(login), now), now }
    }

    /// Makes a user that can own repositories and projects. An owner with this login keeps what it has.
    pub fn create_user(&mut self, login: &str) -> OwnerMut<'_> {
        let now = self.clock.now();
        OwnerMut { owner: self.store.add_owner(User::named(login), now), now }
    }

    /// # Panics
    /// If there is no such owner. [`Store::owner`] asks without panicking.
    #[track_caller]
    #[expect(clippy::panic, reason = "an unknown name is a mistake in the calling test")]
    pub fn owner(&mut self, login: &str) -> OwnerMut<'_> {
        match self.store.owner_mut(login) {
            Some(owner) => OwnerMut { owner, now: self.clock.now() },
            None => panic!("the fake server has no owner '{login}'"),
        }
    }

    /// Spoils the next request that no earlier entry of the queue is for.
    pub fn queue_fault(&mut self, fault: impl Into<Fault>) {
        self.queued_faults.push_back(Some(fault.into()));
    }

    /// Lets this many requests through before the fault that is queued next.
    pub fn queue_passes(&mut self, requests: usize) {
        self.queued_faults.extend(std::iter::repeat_n(None, requests));
    }

    /// Spoils every request for a repository, existing or not, until called with `None`.
    /// GraphQL reports a 403, 404 or 451 as an error at the repository's path. Any other fault
    /// spoils each query that names the repository or reads its contents.
    pub fn fail_repo(&mut self, full_name: &str, fault: impl Into<Option<Fault>>) {
        match fault.into() {
            Some(fault) => self.failing_repos.insert(full_name.to_lowercase(), fault),
            None => self.failing_repos.remove(&full_name.to_lowercase()),
        };
    }

    /// Runs `hook` before each request is answered. A fault that it returns goes before the
    /// queue. If it panics, the panic is raised again when the server is dropped.
    pub fn set_hook(
        &mut self,
        hook: impl FnMut(&mut State, &Request) -> Option<Fault> + Send + 'static,
    ) {
        self.hook = Some(Box::new(hook));
        self.hook_replaced = true;
    }

    pub fn clear_hook(&mut self) {
        (self.hook, self.hook_replaced) = (None, true);
    }

    /// `None` while limits are off.
    pub fn usage(&self, caller: &Caller, resource: Resource) -> Option<Usage> {
        let requests = self.config.budget?;
        let points = self.config.graphql.budget.filter(|_| resource == Resource::Graphql);
        Some(self.limits.usage(caller, resource, points.unwrap_or(requests), self.clock.now()))
    }

    /// Sets what is left of a caller's REST budget this hour, as another of its programs would.
    pub fn set_remaining(&mut self, caller: &Caller, remaining: u64) {
        self.set_remaining_of(caller, Resource::Core, remaining);
    }

    pub fn set_remaining_of(&mut self, caller: &Caller, resource: Resource, remaining: u64) {
        if let Some(usage) = self.usage(caller, resource) {
            self.limits
                .save(caller, Usage { used: usage.limit.saturating_sub(remaining), ..usage });
        }
    }

    pub(crate) fn next_fault(&mut self, request: &Request) -> Option<Fault> {
        self.run_hook(request).or_else(|| self.queued_faults.pop_front().flatten())
    }

    fn run_hook(&mut self, request: &Request) -> Option<Fault> {
        let mut hook = self.hook.take()?;
        self.hook_replaced = false;
        match catch_unwind(AssertUnwindSafe(|| hook(self, request))) {
            Ok(fault) => {
                if !self.hook_replaced {
                    self.hook = Some(hook);
                }
                fault
            }
            Err(panic) => {
                self.hook_panic = Some(panic);
                None
            }
        }
    }
}

impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("State")
            .field("config", &self.config)
            .field("clock", &self.clock)
            .finish_non_exhaustive()
    }
}
