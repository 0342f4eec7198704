//! A stateful stand-in for GitHub's REST and GraphQL APIs, on a real socket.
//!
//! ```
//! use fake_github::{Clock, Config, FIXTURE_START, Fault, Kind, Server, TOKEN};
//!
//! let config = Config { clock: Clock::manual(FIXTURE_START), ..Config::default() };
//! let server = Server::start(config)?;
//! {
//!     // One lock guards everything. Let go of it before making a request.
//!     let mut state = server.state();
//!     let mut repo = state.create_repo("acme/app");
//!     repo.add_issue(|issue| issue.labels = vec!["bug".into()]);
//!     repo.listed_after(5).add_issue(|_| {});
//!
//!     state.queue_fault(Fault::html(502));
//!     state.set_hook(|state, _request| {
//!         state.clock.advance(1);
//!         state.repo("acme/app").edit_issue(1, |_| {});
//!         None // or a fault for this request
//!     });
//! }
//!
//! let url = format!("{}/repos/acme/app/issues", server.url());
//! let get = || ureq::get(&url).header("authorization", format!("Bearer {TOKEN}")).call();
//! assert!(get().is_err());
//! assert!(get()?.body_mut().read_to_string()?.contains("issue 1 v3"));
//!
//! let mut state = server.state();
//! assert_eq!(state.repo("acme/app").truth(Kind::Issues)[0].marker, "issue 1 v3");
//! assert_eq!((state.traffic.requests, state.traffic.charged), (2, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Get ready-made data | [`State::add_fixture`], [`State::add_sample`], [`State::generate`], [`State::replay`] |
//! | Get much of it | [`State::generate_pulls`], [`State::generate_organization`], [`State::generate_busy_organization`] |
//! | Serve a real repository to git | [`RepoMut::serve_git`], [`State::git_faults`] |
//! | Change data | [`RepoMut`], [`Settings`], [`Inventory`], [`Lists`], [`OwnerMut`], [`Store`], [`State::transfer_issue`] |
//! | Learn the truth | [`Repo::truth`], [`Store::owner_truth`] |
//! | Set caps, budgets, TLS or Enterprise Server | [`Config`], [`GraphqlConfig`] |
//! | Charge time, and enforce secondary limits | [`ServerTime`], [`SecondaryLimits`] |
//! | Make requests fail | [`Fault`], [`GraphqlFault`], [`State::queue_fault`], [`State::set_hook`], [`State::fail_repo`] |
//! | Make answers wrong | [`Quirks`], [`State::broken`], [`State::add_awkward`] |
//! | Add tokens and Apps, or limit them | [`Accounts`], [`AppKey`], [`Permission`] |
//! | See what a client did | [`Traffic`] |
//!
//! A request goes from `wire` (sockets) through `gateway` (faults, sign-in, budget) to `rest`
//! (routes, paging, rendering) or `graphql` (schema, cost, resolvers). Both read the `store`, and
//! ask `access` what the caller may see. `kinds` is the table of what there is.

mod access;
mod accounts;
mod clock;
mod config;
mod data;
mod digest;
mod fault;
mod gateway;
mod git;
mod graphql;
mod keys;
mod kinds;
mod limits;
mod load;
mod message;
mod rest;
mod server;
mod state;
mod store;
mod wire;

pub use access::Permission;
pub use accounts::{Accounts, Caller, LOGIN, TOKEN};
pub use clock::{Clock, DAY, HOUR, Time, format_time, parse_time};
pub use config::{Cap, Caps, Config, Ending, GraphqlConfig};
pub use data::{FIXTURE_START, Lifelike, Night};
pub use fault::{Fault, GraphqlFault, Secondary};
pub use keys::AppKey;
pub use kinds::{Kind, Lists, Row};
pub use limits::{Resource, Usage};
pub use load::{SecondaryLimits, ServerTime};
pub use message::{GraphqlRequest, Reply, Request};
pub use rest::SIGNATURE;
pub use server::Server;
pub use state::{Record, State, Traffic};
pub use store::*;

/// Where the links for people lead.
const WEB: &str = "https://github.com";
