//! The scan of one repository or owner: who that is, where the feed stands, and when to stop.

use std::collections::HashSet;

use pz_plugin_abi::{LogLevel, PartOutcome};
use url::Url;

use super::position::{Bookmark, Sweep};
use super::{Job, Position, Reading, Resume, Target, git, graph, rest};
use crate::decode::{Key, Subject};
use crate::error::{Error, Fault, Result};
use crate::github::{Request, Session};
use crate::time::{SECOND, Time};

pub(super) struct Scan<'a> {
    pub(super) reading: &'a Reading<'a>,
    pub(super) job: &'a Job,
    pub(super) session: &'a Session,
    /// A method moves this to where the feed will stand after a page, then delivers the page.
    pub(super) position: Position,
    /// Where the feed stood before.
    start: Position,
    /// Kept until the repository's id confirms it.
    resume: Option<Resume>,
    /// Looked up only for a feed, and for the columns that name it.
    pub(super) subject: Option<Subject>,
    /// Rows with a cursor up to here are not wanted.
    floor: Option<Time>,
    /// Every key delivered. An updated row can come back on any later page.
    pub(super) seen: HashSet<Key>,
    /// Kept between pages whose rows come from a clone.
    pub(super) origin: Option<git::Origin>,
}

impl<'a> Scan<'a> {
    /// Of the entity's own repository or owner.
    pub(super) fn named(reading: &'a Reading<'a>, resume: Option<Resume>) -> Self {
        let likely = resume.as_ref().and_then(|resume| resume.positions.values().next().cloned());
        Self { resume, ..Self::new(reading, None, likely.unwrap_or_default()) }
    }

    /// Of one of a wildcard's repositories.
    pub(super) fn listed(reading: &'a Reading<'a>, subject: Subject, position: Position) -> Self {
        Self::new(reading, Some(subject), position)
    }

    fn new(reading: &'a Reading<'a>, subject: Option<Subject>, position: Position) -> Self {
        let Reading { job, session, .. } = *reading;
        let (floor, start, seen) = (job.floor(&position), position.clone(), HashSet::new());
        Self {
            reading,
            job,
            session,
            position,
            start,
            resume: None,
            subject,
            floor,
            seen,
            origin: None,
        }
    }

    pub(super) async fn run(mut self) -> Result<()> {
        // A token that names another entity is trusted only once the repository's id agrees.
        if self.resume.as_ref().is_some_and(|resume| resume.former_entity.is_some()) {
            self.identify().await?;
        }
        let result = match (self.job.slots.graph, self.job.list.method.git()) {
            (Some(slots), _) => graph::read(&mut self, slots).await,
            (None, Some(rows)) => git::read(&mut self, rows).await,
            (None, None) => rest::read(&mut self).await,
        };
        if let Some(Subject { id, full_name }) = &self.subject {
            let outcome =
                if result.is_ok() { PartOutcome::Complete } else { PartOutcome::Unfinished };
            self.session.note_part(*id, full_name, outcome);
        }
        result
    }

    fn start_from(&mut self, position: Position) {
        (self.floor, self.position) = (self.job.floor(&position), position);
    }

    /// Reads only the runs of these workflows, or with none, of all. The feed starts over if its
    /// position leaves one of them out, as when the option has changed or a workflow's name has.
    pub(super) fn narrow_to(&mut self, workflows: Vec<i64>) {
        let before = &self.position.workflows;
        let is_among = !workflows.is_empty() && workflows.iter().all(|id| before.contains(id));
        if !before.is_empty() && !is_among {
            self.warn_once("wider", "'workflow' takes in more than before; reading all again");
            self.start = Position::default();
            self.start_from(Position::default());
        }
        self.position.workflows = workflows;
    }

    /// From here on rows are wanted however old they are, and only the refresh counts as progress.
    pub(super) fn begin_refresh(&mut self) {
        (self.floor, self.start) = (self.job.floor(&Position::default()), self.position.clone());
    }

    pub(super) fn floor(&self) -> Option<Time> {
        self.floor
    }

    /// The floor, unless it is too early to spare a request.
    pub(super) fn useful_floor(&self) -> Option<Time> {
        self.floor.filter(|floor| *floor > Time::EPOCH + SECOND)
    }

    pub(super) fn ceiling(&self) -> Time {
        self.reading.ceiling()
    }

    /// A sweep by update misses a row that jumps to the front. That row is above the ceiling, so
    /// only a read that leaves it to the next run may sweep.
    pub(super) fn may_sweep_by_update(&self) -> bool {
        let is_bounded =
            |bounds: super::Bounds| bounds.until.is_some() || self.useful_floor().is_some();
        self.job.is_feed() || self.job.own_bounds().is_some_and(is_bounded)
    }

    /// Where each of this run's sweeps starts. One that an earlier run began is finished first, and
    /// a new one then reads what has changed since. Call [`Self::begin_sweep`] before each.
    pub(super) async fn sweeps(&mut self) -> Result<Vec<Option<Bookmark>>> {
        if self.position.sweep.is_some() {
            self.identify().await?;
        }
        let begun = self.position.sweep.iter().map(|sweep| Some(sweep.bookmark.clone()));
        Ok(begun.chain([None]).collect())
    }

    /// Gives when the oldest row that may still change was created, as far as the sweep has come.
    pub(super) fn begin_sweep(&mut self) -> Option<Time> {
        self.start_from(self.position.clone());
        self.position.sweep.as_ref().and_then(|sweep| sweep.unfinished)
    }

    /// A sweep ends at a row that sorts at or below this.
    pub(super) fn sweep_bottom(&self) -> Option<Time> {
        if !self.job.list.method.looks_back() {
            return self.floor;
        }
        let oldest = self.floor? - self.job.lookback;
        Some(self.position.unfinished.map_or(oldest, |created| oldest.min(created)).just_before())
    }

    /// Moves the position to a sweep's bookmark, or to its end.
    pub(super) fn mark_sweep(
        &mut self,
        bookmark: Option<Bookmark>,
        unfinished: Option<Time>,
        is_last: bool,
    ) {
        let top = self.position.sweep.take().map_or(self.ceiling(), |sweep| sweep.top);
        if is_last {
            self.position.advance_to(top);
            self.position.unfinished = unfinished;
        } else {
            self.position.sweep = bookmark.map(|bookmark| Sweep { top, bookmark, unfinished });
        }
    }

    /// Looks the subject up, if the read needs that. A feed starts over if the name has passed to
    /// another repository, so a method relies on its position only after this. Before it, a 304 can
    /// still end an idle run for free.
    pub(super) async fn identify(&mut self) -> Result<()> {
        if self.subject.is_some() || !(self.job.is_feed() || self.job.decoder.needs_subject()) {
            return Ok(());
        }
        let request = Request::get(self.url([])).known(self.session.began().is_some());
        let subject = self.session.json(request).await?;
        self.adopt(subject)
    }

    /// Takes note of who GitHub says the subject is.
    pub(super) fn adopt(&mut self, subject: Subject) -> Result<()> {
        if self.subject.as_ref().is_some_and(|known| known.id != subject.id) {
            let message = "the name passed to another repository during the read".to_owned();
            return Err(Error::Query { fault: Fault::NotFound, message });
        }
        if let Some(mut resume) = self.resume.take() {
            let position = resume.positions.remove(&subject.id);
            match (&position, resume.former_entity) {
                (Some(_), _) => {}
                (None, Some(entity)) => {
                    return Err(Error::BadToken(format!("was made for {entity}")));
                }
                (None, None) => self.warn_once(
                    "replaced",
                    "the name has passed to another repository; starting over",
                ),
            }
            self.start = position.unwrap_or_default();
            self.start_from(self.start.clone());
        }
        self.subject = Some(subject);
        Ok(())
    }

    /// The owner and the repository, as last heard.
    pub(super) fn names(&self) -> (&str, Option<&str>) {
        match self.subject.as_ref().and_then(|it| it.full_name.split_once('/')) {
            Some((owner, name)) => (owner, Some(name)),
            None => (&self.session.terms.owner, self.session.terms.repository.as_deref()),
        }
    }

    pub(super) fn is_in_wildcard(&self) -> bool {
        matches!(self.job.target, Target::Wildcard(_))
    }

    /// An address under the subject.
    pub(super) fn url<'s>(&'s self, path: impl IntoIterator<Item = &'s str>) -> Url {
        let id =
            self.subject.as_ref().filter(|_| self.is_in_wildcard()).map(|it| it.id.to_string());
        let mut segments = match (&id, self.names()) {
            // Hours can pass between listing and visiting, and names change hands.
            (Some(id), _) => vec!["repositories", id],
            (None, (owner, Some(name))) => vec!["repos", owner, name],
            (None, (owner, None)) => vec!["orgs", owner],
        };
        path.into_iter().for_each(|segment| segments.push(segment));
        self.session.api().join(segments)
    }

    pub(super) fn has_advanced(&self) -> bool {
        self.position.is_past(&self.start)
    }

    /// Stopping before the position has advanced could keep every run at the same place.
    pub(super) fn stop_if_spent(&self) -> Result<()> {
        if self.reading.is_spent() && self.has_advanced() { Err(Error::Stopped) } else { Ok(()) }
    }

    pub(super) fn refuse_the_future(&self) -> Result<()> {
        self.reading.refuse_the_future(&self.position)
    }

    pub(super) fn log(&self, level: LogLevel, message: impl std::fmt::Display) {
        self.session.log(level, self.about(message));
    }

    pub(super) fn warn_once(&self, topic: &'static str, message: impl std::fmt::Display) {
        self.reading.warn_once(topic, self.about(message));
    }

    fn about(&self, message: impl std::fmt::Display) -> String {
        match self.subject.as_ref().filter(|_| self.is_in_wildcard()) {
            Some(subject) => format!("{}: {message}", subject.full_name),
            None => message.to_string(),
        }
    }
}
