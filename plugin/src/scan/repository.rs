//! The scan of one repository: which rows are delivered, and when to stop.

use std::collections::HashSet;

use arrow_array::RecordBatch;
use pz_plugin_abi::LogLevel;
use url::Url;

use super::pager::{At, Fetched, Pager};
use super::{Chunk, Job, Mode, Outlet, Position, Resume};
use crate::decode::{Key, Page, Repository, Row};
use crate::error::{Error, Result};
use crate::github::{Request, Session};
use crate::time::{SECOND, Time};

pub(super) struct Scan<'a> {
    pub(super) job: &'a Job,
    pub(super) session: &'a Session,
    pub(super) outlet: &'a Outlet,
    /// A method moves this to where the feed will stand after a page, then delivers the page.
    pub(super) position: Position,
    resume: Option<Resume>,
    /// Looked up only for a feed, and for the columns that name it.
    repository: Option<Repository>,
    /// Rows with a cursor up to here are not wanted.
    floor: Option<Time>,
    /// Every key delivered. An updated row can come back on any later page.
    seen: HashSet<Key>,
    warned: HashSet<&'static str>,
}

impl<'a> Scan<'a> {
    pub(super) fn new(
        job: &'a Job,
        session: &'a Session,
        outlet: &'a Outlet,
        resume: Option<Resume>,
    ) -> Self {
        let (position, seen, warned) = Default::default();
        let mut scan = Self {
            job,
            session,
            outlet,
            position,
            resume,
            repository: None,
            floor: None,
            seen,
            warned,
        };
        scan.start_from(scan.resume.as_ref().map(|it| it.position.clone()).unwrap_or_default());
        scan
    }

    /// Also for going on after a finished sweep.
    pub(super) fn start_from(&mut self, position: Position) {
        let watermark = self.job.own_bounds().and_then(|bounds| bounds.after);
        self.floor =
            watermark.max(self.job.start_date.map(Time::just_before)).max(position.through);
        self.position = position;
    }

    pub(super) fn floor(&self) -> Option<Time> {
        self.floor
    }

    /// The floor, unless it is too early to spare a request.
    pub(super) fn useful_floor(&self) -> Option<Time> {
        self.floor.filter(|floor| *floor > Time::EPOCH + SECOND)
    }

    /// Every change up to here was listed before the read began. Known from the first response on.
    pub(super) fn ceiling(&self) -> Time {
        self.job.ceiling(self.session.began().unwrap_or_else(|| self.session.now()))
    }

    /// A token that names another entity is trusted only once the repository's id agrees.
    pub(super) async fn begin(&mut self) -> Result<()> {
        if self.resume.as_ref().is_some_and(|resume| resume.former_entity.is_some()) {
            self.identify().await?;
        }
        Ok(())
    }

    /// Looks the repository up, if the read needs that. A feed starts over if the name has passed
    /// to another repository, so a method relies on its position only after this. Before it, a 304
    /// can still end an idle run for free.
    pub(super) async fn identify(&mut self) -> Result<()> {
        if self.repository.is_some() || !(self.job.is_feed() || self.job.decoder.needs_repository())
        {
            return Ok(());
        }
        let request = Request::get(self.url([])).known(self.session.began().is_some());
        let repository: Repository = self.session.json(request).await?;
        if let Some(resume) = self.resume.take_if(|resume| resume.repository_id != repository.id) {
            if let Some(entity) = resume.former_entity {
                return Err(Error::BadToken(format!("was made for {entity}")));
            }
            self.warn_once("replaced", "the name has passed to another repository; starting over");
            self.start_from(Position::default());
        }
        self.repository = Some(repository);
        Ok(())
    }

    /// An address under the repository.
    pub(super) fn url<'s>(&'s self, path: impl IntoIterator<Item = &'s str>) -> Url {
        let terms = &self.session.terms;
        let current = self.repository.as_ref().and_then(|it| it.full_name.split_once('/'));
        let (owner, name) = current.unwrap_or((&terms.owner, &terms.repository));
        self.session.api().join(["repos", owner, name].into_iter().chain(path))
    }

    /// The job's list, with further parameters.
    pub(super) fn pager(&self, parameters: &[(&str, &str)]) -> Pager {
        let list = &self.job.list;
        let mut url = self.url(list.path.split('/'));
        url.query_pairs_mut().extend_pairs(list.query).extend_pairs(parameters);
        Pager::new(url, list.wrapper, self.job.per_page)
    }

    pub(super) fn has_advanced(&self) -> bool {
        let fresh = Position::default();
        self.position.is_past(self.resume.as_ref().map_or(&fresh, |resume| &resume.position))
    }

    pub(super) async fn fetch(&self, pager: &mut Pager, at: At) -> Result<Fetched> {
        let fetched = self.fetch_if_changed(pager, at, None).await?;
        fetched.ok_or_else(|| Error::UnexpectedJson("no body".to_owned()))
    }

    /// None if the page still has that ETag.
    pub(super) async fn fetch_if_changed(
        &self,
        pager: &mut Pager,
        at: At,
        etag: Option<&String>,
    ) -> Result<Option<Fetched>> {
        let requests = self.session.stats.lock().requests;
        let is_spent = self.job.max_requests.is_some_and(|most| requests >= most)
            || self.session.terms.max_duration.is_some_and(|most| self.session.elapsed() >= most);
        // Stopping any earlier could keep every run at the same place.
        if is_spent && self.has_advanced() {
            return Err(Error::Stopped);
        }
        let fetched = pager.fetch(self.job, self.session, at, etag).await?;
        self.refuse_the_future()?;
        Ok(fetched)
    }

    pub(super) fn refuse_the_future(&self) -> Result<()> {
        let now = self.session.now();
        let watermark = self.job.bounds().and_then(|bounds| bounds.after);
        for (what, time) in [("watermark", watermark), ("feed's position", self.position.through)] {
            if let Some(time) = time.filter(|time| *time > now + SECOND) {
                return Err(Error::FromTheFuture { what, time, now });
            }
        }
        Ok(())
    }

    /// Sends the page's wanted rows, and with them the position.
    pub(super) async fn deliver(&mut self, page: &Page) -> Result<()> {
        self.identify().await?;
        let rows: Vec<_> = page.rows().filter(|row| self.admit(*row)).collect();
        let mut odd = Vec::new();
        let batch = self.job.decoder.batch(&rows, self.repository.as_ref(), |column, row| {
            odd.push((*column, row.key(&self.job.slots.key)));
        })?;
        for (column, key) in odd {
            let (name, data_type) = (column.name, column.data_type.name());
            let message = format_args!(
                "'{name}' is null where GitHub sent no {data_type}, first in row {key}"
            );
            self.warn_once(name, message);
        }
        self.send(batch).await
    }

    /// Sends the position alone.
    pub(super) async fn save(&mut self) -> Result<()> {
        self.identify().await?;
        self.send(RecordBatch::new_empty(self.job.decoder.schema.clone())).await
    }

    async fn send(&self, batch: RecordBatch) -> Result<()> {
        let repository = self.repository.as_ref().filter(|_| self.job.is_feed());
        let checkpoint = repository.map(|repository| (repository.id, self.position.clone()));
        self.outlet.send(Chunk { batch, checkpoint }).await
    }

    fn admit(&mut self, row: Row<'_>) -> bool {
        let slots = &self.job.slots;
        if row.is_blank() {
            self.warn_once("blank", "the list has entries that are no items; they are left out");
            return false;
        }
        // A row whose own cursor cannot be read is always delivered: it moves no watermark.
        let cursor = row.time(slots.cursor);
        let is_in_bounds = self.job.bounds().is_none_or(|bounds| match row.time(bounds.column) {
            Some(time) => {
                Some(time) > bounds.after
                    && time <= self.ceiling()
                    && bounds.until.is_none_or(|until| time <= until)
            }
            None => bounds.column == slots.cursor || bounds.after.is_none(),
        });
        let is_wanted = is_in_bounds
            && cursor.is_none_or(|cursor| Some(cursor) > self.floor)
            && !slots.foreign.is_some_and(|slot| row.has(slot))
            && self.seen.insert(row.key(&slots.key));
        if is_wanted && matches!(self.job.mode, Mode::Full) && cursor > Some(self.ceiling()) {
            self.warn_once("young", YOUNG_ROW);
        }
        is_wanted
    }

    pub(super) fn warn_once(&mut self, topic: &'static str, message: impl std::fmt::Display) {
        if self.warned.insert(topic) {
            self.session.log(LogLevel::Warning, message);
        }
    }
}

const YOUNG_ROW: &str = "this full read has rows that GitHub has not settled yet; if a watermark is \
    taken from it, changes can be missed: set the 'cursor' option, which holds such rows back";
