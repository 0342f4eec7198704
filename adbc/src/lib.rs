//! An ADBC driver that is a host of the plugin's table, as the shim and the command line are. The
//! table stops panics and repeats a read's failure, so neither is handled again here.
//!
//! | Module | Holds |
//! |---|---|
//! | `database`, `connection`, `statement` | ADBC's three objects |
//! | `session`, `stream` | The plugin's connection and reader, which a result keeps alive |
//! | `tables`, `info` | The answers to ADBC's questions about metadata |
//! | `log`, `interrupt`, `fork` | What ADBC has no call for: warnings, Ctrl-C and forked processes |
//! | `options`, `error` | Conversions |

mod connection;
mod database;
mod error;
mod fork;
mod info;
mod interrupt;
mod log;
mod options;
mod session;
mod statement;
mod stream;
mod tables;

pub use connection::Connection;
pub use database::{Database, Driver};
pub use statement::Statement;
