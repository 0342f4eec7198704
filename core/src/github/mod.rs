//! Talking to GitHub: what a client's requests [share](Shared), and a [`Session`] per read or check,
//! whose `send` is the one loop that every request goes through.

mod api_url;
mod app;
mod classify;
mod clock;
mod download;
mod graphql;
mod limits;
mod message;
mod pace;
mod retry;
mod secrets;
mod session;
mod shared;
mod transfer;
mod transport;

pub(crate) use api_url::{ApiUrl, site};
pub(crate) use app::App;
pub(crate) use graphql::{Answer, Problem};
pub(crate) use message::{Request, Response};
pub(crate) use retry::{FEW_RETRIES, RETRIES};
pub(crate) use secrets::Secrets;
pub(crate) use session::{PACING, Session, SessionConfig};
pub(crate) use shared::{ClientConfig, Credential, Shared};
