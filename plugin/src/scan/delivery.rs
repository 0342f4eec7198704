//! Which rows a scan delivers. The methods choose pages; only this chooses rows.

use arrow_array::RecordBatch;

use std::sync::atomic::Ordering;

use super::{Children, Chunk, Coverage, GraphOrder, Mode, Position, Scan, git, rest};
use crate::decode::{Page, Row, Slot};
use crate::error::Result;
use crate::time::Time;

const YOUNG_ROW: &str = "this full read has rows that GitHub has not settled yet; if a watermark is \
    taken from it, changes can be missed: set the 'cursor' option, which holds such rows back";

impl Scan<'_> {
    /// Sends the page's wanted rows, and with them the position.
    pub(super) async fn deliver(&mut self, page: &Page) -> Result<()> {
        match self.job.list.children {
            None => self.deliver_rows(page.rows().collect(), Coverage::default()).await,
            Some(Children::Within(_)) => rest::deliver_within(self, page).await,
            // The sweep has sent these ahead.
            Some(_) => self.save().await,
        }
    }

    /// Sends the position alone.
    pub(super) async fn save(&mut self) -> Result<()> {
        self.deliver_rows(Vec::new(), Coverage::default()).await
    }

    pub(super) async fn deliver_rows(
        &mut self,
        mut rows: Vec<Row<'_>>,
        coverage: Coverage,
    ) -> Result<()> {
        self.identify().await?;
        if let Some(commit) = self.job.slots.commit {
            return git::deliver_changes(self, &rows, commit, coverage).await;
        }
        rows.retain(|row| self.admit(*row));
        let batch = self.job.decoder.batch(&rows, self.subject.as_ref(), |column, row| {
            let (name, data_type, key) =
                (column.name, column.data_type.name(), row.key(&self.job.slots.key));
            self.warn_once(
                name,
                format_args!(
                    "'{name}' is null where GitHub sent no {data_type}, first in row {key}"
                ),
            );
        })?;
        self.send(batch, coverage).await
    }

    /// Sends rows that were admitted, and with them the position.
    pub(super) async fn send(&self, batch: RecordBatch, mut coverage: Coverage) -> Result<()> {
        // Bounds on a child's own time leave some children out.
        if self.job.bounds().is_some() && self.job.own_bounds().is_none() {
            coverage.completed.clear();
        }
        self.session.stats.lock().incomplete_parents += coverage.incomplete.len() as u64;
        if self.has_advanced() {
            self.reading.note_advance();
        }
        let checkpoint = self.job.is_feed().then(|| self.checkpoint());
        self.gaps.lock().sent.clone_from(&checkpoint);
        self.reading.outlet.send(Chunk { checkpoint, coverage, ..self.chunk(batch) }).await
    }

    /// Sends the last position that was safe to keep, with the time and the outcome of the visit.
    pub(super) async fn save_visit(&self, has_failed: bool) -> Result<()> {
        let (last, visited) = (self.gaps.lock().sent.take(), Some(self.ceiling()));
        if !self.job.is_feed() || (last.is_some() && !has_failed) {
            return Ok(());
        }
        let checkpoint =
            Some(Position { visited, has_failed, ..last.unwrap_or(self.start.clone()) });
        let batch = RecordBatch::new_empty(self.job.decoder.schema.clone());
        self.reading.outlet.send(Chunk { checkpoint, ..self.chunk(batch) }).await
    }

    fn checkpoint(&self) -> Position {
        let visited = self.is_in_wildcard().then(|| self.ceiling());
        match self.gaps.lock().held_at.clone() {
            Some(held) => Position { visited, etags: Vec::new(), changes: None, ..held },
            None => Position { visited, ..self.position.clone() },
        }
    }

    /// Sends some of the rows that the position is to cover, and keeps the position back.
    pub(super) async fn send_ahead(&self, batch: RecordBatch) -> Result<()> {
        self.reading.outlet.send(self.chunk(batch)).await
    }

    fn chunk(&self, batch: RecordBatch) -> Chunk {
        self.rows_sent.fetch_add(batch.num_rows() as u64, Ordering::Relaxed);
        let repository_id = self.subject.as_ref().map_or(0, |subject| subject.id);
        Chunk { batch, repository_id, checkpoint: None, coverage: Coverage::default() }
    }

    /// For a row from a clone, which has its cursor and at most one other time.
    pub(super) fn admit_times(&self, cursor: Option<Time>, other: Option<Time>) -> bool {
        let bounded = if self.job.own_bounds().is_some() { cursor } else { other };
        let is_wanted = self.is_time_in_bounds(bounded) && self.is_time_above_floor(cursor);
        if is_wanted {
            self.warn_if_young(cursor);
        }
        is_wanted
    }

    /// For a kind whose cursor is its parent's: whether the parent's children are wanted.
    pub(super) fn admit_parent(&mut self, parent: Row<'_>, id: Slot) -> bool {
        let is_in_bounds = self.job.own_bounds().is_none() || self.is_in_bounds(parent);
        is_in_bounds
            && !self.is_foreign(parent)
            && self.is_above_floor(parent)
            && self.seen.insert(parent.key(&[id]))
    }

    /// Whether a feed must come back to this row. One that changed above the ceiling counts too,
    /// as this run may have sent an older version of it.
    pub(super) fn may_change(&self, row: Row<'_>) -> bool {
        self.is_unfinished(row) || row.time(self.job.slots.cursor) > Some(self.ceiling())
    }

    fn is_unfinished(&self, row: Row<'_>) -> bool {
        self.job.slots.finished.is_some_and(|(slot, finished)| {
            row.text(slot).is_some_and(|state| !finished.contains(&&*state))
        })
    }

    /// Whether the list has the row, but the kind or the read does not.
    pub(super) fn is_foreign(&self, row: Row<'_>) -> bool {
        let slots = &self.job.slots;
        let owner = slots.owner.and_then(|slot| row.text(slot));
        let workflow = slots.workflow.filter(|_| !self.position.workflows.is_empty());
        slots.foreign.is_some_and(|slot| row.has(slot))
            || owner.is_some_and(|owner| !owner.eq_ignore_ascii_case(self.names().0))
            || workflow
                .and_then(|slot| row.integer(slot))
                .is_some_and(|id| !self.position.workflows.contains(&id))
    }

    fn admit(&mut self, row: Row<'_>) -> bool {
        let slots = &self.job.slots;
        if row.is_blank() {
            self.warn_once("blank", "the list has entries that are no items; they are left out");
            return false;
        }
        // A parent comes once, and so do its children: their keys need no memory.
        let comes_once = slots.parent_number.is_some()
            || self.job.list.children.is_some_and(Children::take_requests);
        let is_wanted = !self.is_foreign(row)
            && self.is_in_bounds(row)
            && self.is_above_floor(row)
            && (comes_once || self.seen.insert(row.key(&slots.key)));
        if is_wanted {
            self.warn_if_young(row.time(slots.cursor));
        }
        is_wanted
    }

    fn warn_if_young(&self, cursor: Option<Time>) {
        if matches!(self.job.mode, Mode::Full) && cursor > Some(self.ceiling()) {
            self.warn_once("young", YOUNG_ROW);
        }
    }

    /// A row whose own cursor cannot be read passes this and the bounds: it moves no watermark.
    fn is_above_floor(&self, row: Row<'_>) -> bool {
        let cursor = row.time(self.job.slots.cursor);
        self.is_time_above_floor(cursor)
            || (self.can_be_news(row) && cursor > self.job.floor(&Position::default()))
    }

    /// Whether a feed may lack the row although its cursor is behind the position. A job changes
    /// while its run does not, and a merge brings commits whose checks ended long ago.
    fn can_be_news(&self, row: Row<'_>) -> bool {
        let list = &self.job.list;
        list.method.graph().is_some_and(|it| matches!(it.order, GraphOrder::History(_)))
            || (matches!(list.children, Some(Children::Listed { .. })) && self.is_unfinished(row))
    }

    fn is_time_above_floor(&self, cursor: Option<Time>) -> bool {
        cursor.is_none() || cursor > self.floor()
    }

    fn is_in_bounds(&self, row: Row<'_>) -> bool {
        let time = row.time(self.job.bounds().map(|bounds| bounds.column));
        // A row that gets its cursor when it ends is above every bound until then.
        let is_to_come =
            time.is_none() && self.job.own_bounds().is_some() && self.is_unfinished(row);
        !is_to_come && self.is_time_in_bounds(time)
    }

    fn is_time_in_bounds(&self, time: Option<Time>) -> bool {
        self.job.bounds().is_none_or(|bounds| match time {
            Some(time) => {
                Some(time) > bounds.after
                    && time <= self.ceiling()
                    && bounds.until.is_none_or(|until| time <= until)
            }
            None => self.job.own_bounds().is_some() || bounds.after.is_none(),
        })
    }
}
