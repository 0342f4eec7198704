//! The ways of reading. Each keeps its state as a host does, and checks its own promise.

mod feed;
mod full;
mod table;
mod watermark;

use fake_github::Time;
use pz_plugin_abi::ReadSpec;

use super::oracle::{Read, Verdict};
use super::world::World;
use table::Table;
use watermark::Style;
pub(super) use watermark::parse_bound;

#[derive(Debug)]
pub(super) struct Way {
    pub(super) name: &'static str,
    pub(super) is_feed: bool,
    pub(super) begin: fn(&mut World) -> Box<dyn Pipeline>,
}

impl Way {
    pub(super) fn is_full(&self) -> bool {
        self.name == WAYS[0].name
    }
}

/// The first is the full read.
pub(super) static WAYS: &[Way] = &[
    Way { name: "full", is_feed: false, begin: full::begin },
    Way { name: "watermark, strict", is_feed: false, begin: |it| Style::Strict.begin(it) },
    Way { name: "watermark, inclusive", is_feed: false, begin: |it| Style::Inclusive.begin(it) },
    Way { name: "window", is_feed: false, begin: |it| Style::Window.begin(it) },
    Way { name: "feed", is_feed: true, begin: |_| feed::begin(false) },
    Way { name: "feed, in short runs", is_feed: true, begin: |_| feed::begin(true) },
];

/// A host's state from one sync to the next.
pub(super) trait Pipeline {
    /// Makes a plain read into the next sync.
    fn next(&mut self, world: &mut World, spec: ReadSpec, now: Time) -> ReadSpec;

    /// Checks a read that has succeeded, and keeps what it gave.
    fn commit(&mut self, world: &mut World, read: &Read) -> Verdict;

    /// pz keeps nothing of a read that has failed.
    fn salvage(&mut self, _: &mut World, _: &Read) {}

    /// Whether all is delivered, asked after each sync once the world is calm. One sync is enough,
    /// unless it may stop early.
    fn check_arrival(&self, _: &World, _: &Read) -> Verdict {
        Ok(())
    }
}
