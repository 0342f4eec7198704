//! The table's reader, whose state describes its last batch.

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use parking_lot::Mutex;
use pz_github_core::{Checkpoint, Outcome, Rows, Update};
use pz_plugin_abi::{self as abi, IncompleteParent, ReadState, Stats, export};

use crate::translate;

/// Encoding a token takes time for each repository. So while a read is under way, its token is
/// encoded anew only after a move for this many of them. An older token is as safe.
const REPOSITORIES_PER_MOVE: usize = 64;

pub(crate) struct Reader {
    reader: pz_github_core::Reader,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    /// What the last call of `next_batch` has found out.
    last_batch: ReadState,
    /// The token as it was last encoded, and how many more moves it may stand for.
    token: Option<(String, usize)>,
    is_over: bool,
    incomplete_parents: u64,
}

impl Reader {
    pub(crate) fn new(reader: pz_github_core::Reader) -> Self {
        Self { reader, known: Mutex::default() }
    }
}

impl Known {
    fn note(&mut self, rows: &Rows) {
        for parent in &rows.parents {
            let key = vec![rows.repository_id.into(), parent.number.into()];
            if parent.outcome == Outcome::Complete {
                self.last_batch.completed_parents.push(key);
                continue;
            }
            let mut incomplete = IncompleteParent::default();
            (incomplete.key, incomplete.outcome) = (key, translate::outcome(parent.outcome));
            incomplete.reason = parent.reason.clone().unwrap_or_default();
            self.last_batch.incomplete_parents.push(incomplete);
            self.incomplete_parents += 1;
        }
        self.last_batch.unknown_columns =
            rows.unknown_columns.iter().map(|it| (*it).into()).collect();
        if rows.has_moved {
            self.token =
                self.token.take().and_then(|(token, moves)| Some((token, moves.checked_sub(1)?)));
        }
    }
}

impl export::Reader for Reader {
    fn schema(&self) -> SchemaRef {
        self.reader.schema()
    }

    fn next_batch(&self) -> abi::Result<Option<RecordBatch>> {
        self.known.lock().last_batch = ReadState::default();
        loop {
            match self.reader.next_update() {
                Ok(Some(Update::Rows(rows))) => {
                    self.known.lock().note(&rows);
                    if rows.batch.num_rows() > 0 {
                        return Ok(Some(rows.batch));
                    }
                }
                Ok(Some(_)) => {}
                end => {
                    let mut known = self.known.lock();
                    (known.is_over, known.token) = (true, None);
                    return end.map(|_| None).map_err(translate::error);
                }
            }
        }
    }

    fn state(&self) -> abi::Result<ReadState> {
        let mut known = self.known.lock();
        if known.token.is_none() {
            let encode =
                |it: Checkpoint| (it.to_string(), it.repositories().len() / REPOSITORIES_PER_MOVE);
            known.token = self.reader.checkpoint().map(encode);
        }
        let mut state = known.last_batch.clone();
        state.token = known.token.as_ref().map(|(token, _)| token.clone());
        state.caught_up = self.reader.is_caught_up();
        if known.is_over {
            state.parts = self.reader.outcomes().into_iter().map(translate::part).collect();
        }
        Ok(state)
    }

    fn stats(&self) -> Stats {
        let (mut stats, outcomes) =
            (translate::stats(&self.reader.stats()), self.reader.outcomes());
        [stats.partial, stats.switched_off, stats.refused, stats.failed] =
            [Outcome::Partial, Outcome::SwitchedOff, Outcome::Refused, Outcome::Failed]
                .map(|outcome| outcomes.iter().filter(|it| it.outcome == outcome).count() as u64);
        stats.incomplete_parents = self.known.lock().incomplete_parents;
        stats
    }

    fn cancel(&self) {
        self.reader.cancel();
    }
}
