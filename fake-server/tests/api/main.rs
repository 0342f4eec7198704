//! The server as a client sees it, over real sockets.

#![expect(clippy::unwrap_used, reason = "helpers of tests fail by panicking too")]

mod apps;
mod busy;
mod children;
mod client;
mod commits;
mod data;
mod departures;
mod faults;
mod fingerprint;
mod graphql_access;
mod graphql_data;
mod graphql_rules;
mod lifelike;
mod limits;
mod lists;
mod load;
mod nodes;
mod organization_lists;
mod owners;
mod process;
