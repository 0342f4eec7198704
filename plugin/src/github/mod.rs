//! Talking to GitHub: a [`Client`] per connection, and on it a [`Session`] per read or check,
//! whose `send` is the one loop that every request goes through.

mod api_url;
mod app;
mod classify;
mod client;
mod clock;
mod graphql;
mod limits;
mod message;
mod retry;
mod secrets;
mod session;
mod tickets;
mod transfer;
mod transport;

pub(crate) use api_url::ApiUrl;
pub(crate) use app::App;
pub(crate) use client::{Client, Credential, Settings};
pub(crate) use graphql::{Answer, Problem};
pub(crate) use message::{Request, Response};
pub(crate) use retry::{FEW_RETRIES, RETRIES};
pub(crate) use secrets::Secrets;
pub(crate) use session::{Session, Terms};
