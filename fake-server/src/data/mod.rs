//! Ready-made repositories. They are made by methods of [`State`](crate::State).

mod awkward;
mod busy;
mod fixture;
mod generate;
mod lifelike;
mod replay;
mod sample;

pub use busy::Night;
pub use lifelike::Lifelike;
pub(crate) use sample::{AWKWARD_TEXT, BOT};

/// 2026-01-01T00:00:00Z, the date of the first row of the fixture and of the sample.
pub const FIXTURE_START: crate::Time = 1_767_225_600;
