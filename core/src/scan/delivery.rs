//! Which rows a scan delivers. The methods choose pages; only this chooses rows.

use arrow_array::RecordBatch;

use std::sync::atomic::Ordering;

use super::{Children, Coverage, Delivery, GraphOrder, Mode, RepoCheckpoint, Scan, git, rest};
use crate::decode::{FieldIndex, Page, Row};
use crate::error::Result;
use crate::time::Time;

const YOUNG_ROW: &str = "this full read has rows that GitHub has not settled yet; if a watermark is \
    taken from it, changes can be missed: set the 'cursor' option, which holds such rows back";

impl Scan<'_> {
    /// Sends the page's wanted rows, and with them the checkpoint.
    pub(super) async fn deliver(&mut self, page: &Page) -> Result<()> {
        match self.plan.list.children {
            None => self.deliver_rows(page.rows().collect(), Coverage::default()).await,
            Some(Children::Within(_)) => rest::deliver_within(self, page).await,
            // The sweep has sent these ahead.
            Some(_) => self.save().await,
        }
    }

    /// Sends the checkpoint alone.
    pub(super) async fn save(&mut self) -> Result<()> {
        self.deliver_rows(Vec::new(), Coverage::default()).await
    }

    pub(super) async fn deliver_rows(
        &mut self,
        mut rows: Vec<Row<'_>>,
        coverage: Coverage,
    ) -> Result<()> {
        self.identify().await?;
        if let Some(commit) = self.plan.fields.commit {
            return git::deliver_changes(self, &rows, commit, coverage).await;
        }
        rows.retain(|row| self.admit(*row));
        let batch = self.plan.decoder.batch(&rows, self.repo.as_ref(), |column, row| {
            let (name, data_type, key) =
                (column.name, column.data_type.name(), row.key(&self.plan.fields.key));
            self.warn_once(
                name,
                format_args!(
                    "'{name}' is null where GitHub sent no {data_type}, first in row {key}"
                ),
            );
        })?;
        self.send(batch, coverage).await
    }

    /// Sends rows that were admitted, and with them the checkpoint.
    pub(super) async fn send(&self, batch: RecordBatch, mut coverage: Coverage) -> Result<()> {
        // Bounds on a child's own time leave some children out.
        if self.plan.bounds().is_some() && self.plan.own_bounds().is_none() {
            coverage.completed.clear();
        }
        if self.has_advanced() {
            self.context.note_advance();
        }
        let checkpoint = self.plan.is_feed().then(|| self.checkpoint());
        self.gaps.lock().sent.clone_from(&checkpoint);
        self.context.sender.send(Delivery { checkpoint, coverage, ..self.delivery(batch) }).await
    }

    /// Sends the last position that was safe to keep, with the time of the visit and what `note`
    /// says of it.
    pub(super) async fn save_visit(&self, note: impl FnOnce(&mut RepoCheckpoint)) -> Result<()> {
        let (last, visited) = (self.gaps.lock().sent.take(), Some(self.cutoff()));
        let mut checkpoint =
            RepoCheckpoint { visited, ..last.as_ref().unwrap_or(&self.start).clone() };
        note(&mut checkpoint);
        let checkpoint = Some(checkpoint);
        if !self.plan.is_feed() || checkpoint == last {
            return Ok(());
        }
        let batch = RecordBatch::new_empty(self.plan.decoder.schema.clone());
        self.context.sender.send(Delivery { checkpoint, ..self.delivery(batch) }).await
    }

    fn checkpoint(&self) -> RepoCheckpoint {
        let visited = self.is_in_wildcard().then(|| self.cutoff());
        match self.gaps.lock().held_at.clone() {
            Some(held) => RepoCheckpoint { visited, etags: Vec::new(), changes: None, ..held },
            None => RepoCheckpoint { visited, ..self.checkpoint.clone() },
        }
    }

    /// Sends some of the rows that the checkpoint is to cover, and keeps the checkpoint back.
    pub(super) async fn send_ahead(&self, batch: RecordBatch) -> Result<()> {
        self.context.sender.send(self.delivery(batch)).await
    }

    fn delivery(&self, batch: RecordBatch) -> Delivery {
        self.rows_sent.fetch_add(batch.num_rows() as u64, Ordering::Relaxed);
        let repository_id = self.repo.as_ref().map_or(0, |repo| repo.id);
        Delivery { batch, repository_id, checkpoint: None, coverage: Coverage::default() }
    }

    /// For a row from a clone, which has its cursor and at most one other time.
    pub(super) fn admit_times(&self, cursor: Option<Time>, other: Option<Time>) -> bool {
        let bounded = if self.plan.own_bounds().is_some() { cursor } else { other };
        let is_wanted = self.is_time_in_bounds(bounded) && self.is_time_above_lower_bound(cursor);
        if is_wanted {
            self.warn_if_young(cursor);
        }
        is_wanted
    }

    /// For a kind whose cursor is its parent's: whether the parent's children are wanted.
    pub(super) fn admit_parent(&mut self, parent: Row<'_>, id: FieldIndex) -> bool {
        let is_in_bounds = self.plan.own_bounds().is_none() || self.is_in_bounds(parent);
        is_in_bounds
            && !self.is_excluded(parent)
            && self.is_above_lower_bound(parent)
            && self.seen.insert(parent.key(&[id]))
    }

    /// Whether a feed must come back to this row. One that changed above the cutoff counts too,
    /// as this run may have sent an older version of it.
    pub(super) fn may_change(&self, row: Row<'_>) -> bool {
        self.is_unfinished(row) || row.time(self.plan.fields.cursor) > Some(self.cutoff())
    }

    fn is_unfinished(&self, row: Row<'_>) -> bool {
        self.plan.fields.finished.is_some_and(|(field, finished)| {
            row.text(field).is_some_and(|state| !finished.contains(&&*state))
        })
    }

    /// Whether the list has the row, but the kind or the read does not.
    pub(super) fn is_excluded(&self, row: Row<'_>) -> bool {
        let fields = &self.plan.fields;
        let owner = fields.owner.and_then(|field| row.text(field));
        let workflow = fields.workflow.filter(|_| !self.checkpoint.workflows.is_empty());
        fields.exclude_if.is_some_and(|field| row.has(field))
            || owner.is_some_and(|owner| !owner.eq_ignore_ascii_case(self.names().0))
            || workflow
                .and_then(|field| row.integer(field))
                .is_some_and(|id| !self.checkpoint.workflows.contains(&id))
    }

    fn admit(&mut self, row: Row<'_>) -> bool {
        let fields = &self.plan.fields;
        if row.is_blank() {
            self.warn_once("blank", "the list has entries that are no items; they are left out");
            return false;
        }
        // A parent comes once, and so do its children: their keys need no memory.
        let comes_once = fields.parent_number.is_some()
            || self.plan.list.children.is_some_and(Children::take_requests);
        let is_wanted = !self.is_excluded(row)
            && self.is_in_bounds(row)
            && self.is_above_lower_bound(row)
            && (comes_once || self.seen.insert(row.key(&fields.key)));
        if is_wanted {
            self.warn_if_young(row.time(fields.cursor));
        }
        is_wanted
    }

    fn warn_if_young(&self, cursor: Option<Time>) {
        if matches!(self.plan.mode, Mode::Full)
            && self.plan.parents.is_none()
            && cursor > Some(self.cutoff())
        {
            self.warn_once("young", YOUNG_ROW);
        }
    }

    /// A row whose own cursor cannot be read passes this and the bounds: it moves no watermark.
    fn is_above_lower_bound(&self, row: Row<'_>) -> bool {
        let cursor = row.time(self.plan.fields.cursor);
        self.is_time_above_lower_bound(cursor)
            || (self.can_be_news(row) && cursor > self.plan.lower_bound(&RepoCheckpoint::default()))
    }

    /// Whether a feed may lack the row although its cursor is behind the checkpoint. A job changes
    /// while its run does not, and a merge brings commits whose checks ended long ago.
    fn can_be_news(&self, row: Row<'_>) -> bool {
        let list = &self.plan.list;
        list.source.graph().is_some_and(|it| matches!(it.order, GraphOrder::History(_)))
            || (matches!(list.children, Some(Children::Listed { .. })) && self.is_unfinished(row))
    }

    fn is_time_above_lower_bound(&self, cursor: Option<Time>) -> bool {
        cursor.is_none() || cursor > self.lower_bound()
    }

    fn is_in_bounds(&self, row: Row<'_>) -> bool {
        let time = row.time(self.plan.bounds().map(|bounds| bounds.column));
        // A row that gets its cursor when it ends is above every bound until then.
        let is_to_come =
            time.is_none() && self.plan.own_bounds().is_some() && self.is_unfinished(row);
        !is_to_come && self.is_time_in_bounds(time)
    }

    fn is_time_in_bounds(&self, time: Option<Time>) -> bool {
        self.plan.bounds().is_none_or(|bounds| match time {
            Some(time) => {
                Some(time) > bounds.after
                    && time <= self.cutoff()
                    && bounds.until.is_none_or(|until| time <= until)
            }
            None => self.plan.own_bounds().is_some() || bounds.after.is_none(),
        })
    }
}
