//! Reads GitHub into Arrow, behind the C table of [`pz_plugin_abi`].
//!
//! Hosts load the `cdylib`, or link this crate and call
//! `pz_plugin_abi::client::Plugin::linked::<GitHub>()`. The `cdylib` is also an ADBC driver. Each
//! layer uses only those below it:
//!
//! | Layer | Holds |
//! |---|---|
//! | `connector` | Options, connections, readers and the feed token |
//! | `catalog` | The kinds, each a declaration |
//! | `scan` | The ways to walk a list without losing a row |
//! | `decode` | From a page of JSON to a batch |
//! | `github` | Credentials, pacing, retries and the request loop |
//! | `git` | The `git` program, the cache of clones, and diffs |
//! | `error`, `time` | What all of them share |

mod catalog;
mod connector;
mod decode;
mod error;
mod git;
mod github;
mod scan;
mod time;

pub use connector::GitHub;
#[cfg(feature = "parsers")]
#[doc(hidden)]
pub use connector::parsers;

pz_plugin_abi::export_plugin!(GitHub);
// ADBC's driver managers derive this name from the library's, and else try `AdbcDriverInit`.
adbc_ffi::export_driver!(AdbcPzGithubPluginInit, pz_github_adbc::Driver<GitHub>);
