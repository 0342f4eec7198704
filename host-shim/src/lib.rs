//! The connector process that pz starts. It translates pz's protocol into calls through a
//! plugin's table, and knows nothing of the service behind it.
//!
//! | Module | Holds |
//! |---|---|
//! | `process` | The life of the process: listening, serving, and when to exit |
//! | `socket` | The two sockets, and all that differs between Unix and Windows |
//! | `control` | The gRPC calls, and what each asks of the plugin |
//! | `reads` | Plans and tickets, which tie a call to its data stream |
//! | `data` | Rows as an Arrow IPC stream, and how a stream ends |
//! | `channel` | The reverse channel: logs, the gate and the budget |
//! | `translate` | pz's messages to and from the table's |
//! | [`messages`] | pz's messages as they are on the wire |
//! | `text` | Outside text made fit for a terminal |

mod channel;
mod control;
mod data;
pub mod messages;
mod process;
mod reads;
mod socket;
mod text;
mod translate;

pub use process::run;
