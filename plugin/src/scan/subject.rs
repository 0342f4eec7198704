//! The scan of one repository or owner: who that is, where the feed stands, and when to stop.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use parking_lot::Mutex;
use pz_plugin_abi::{ErrorCode, LogLevel, PartOutcome};
use serde::Deserialize;
use url::Url;

use super::features::{Features, Owner};
use super::gaps::Gaps;
use super::position::{Bookmark, Sweep};
use super::{Job, Position, Reading, Resume, Target, git, graph, rest};
use crate::decode::{Key, Subject};
use crate::error::{Cause, Error, Fault, Result};
use crate::github::{RETRIES, Request, Response, Session};
use crate::time::{SECOND, Time};

pub(super) struct Scan<'a> {
    pub(super) reading: &'a Reading<'a>,
    pub(super) job: &'a Job,
    pub(super) session: &'a Session,
    /// A method moves this to where the feed will stand after a page, then delivers the page.
    pub(super) position: Position,
    /// Where the feed stood before.
    pub(super) start: Position,
    /// Kept until the repository's id confirms it.
    resume: Option<Resume>,
    /// Looked up only for a feed, and for the columns that name it.
    pub(super) subject: Option<Subject>,
    /// Known once the subject is listed or looked up.
    pub(super) features: Option<Features>,
    pub(super) gaps: Mutex<Gaps>,
    /// How often a request is sent again after the server has failed.
    pub(super) retries: u32,
    pub(super) rows_sent: AtomicU64,
    /// No later run could go on from where this one is.
    must_finish: AtomicBool,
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
    pub(super) fn listed(
        reading: &'a Reading<'a>,
        subject: Subject,
        features: Features,
        position: Position,
    ) -> Self {
        Self { features: Some(features), ..Self::new(reading, Some(subject), position) }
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
            features: None,
            gaps: Mutex::default(),
            retries: RETRIES,
            rows_sent: 0.into(),
            must_finish: false.into(),
            floor,
            seen,
            origin: None,
        }
    }

    /// Also notes the outcome, if the subject is known by then.
    pub(super) async fn run(&mut self) -> Result<()> {
        let result = match self.read().await {
            Err(error) => Err(self.explain(error).await),
            done => done,
        };
        let (outcome, reason) = match (&result, self.gaps.lock().reason.clone()) {
            (Err(error), gap) if !error.is(&Cause::EmptyRepository) => {
                let outcome = outcome_of(error);
                let fix = error.hint().filter(|_| outcome != PartOutcome::SwitchedOff);
                let reason = fix.map_or(error.to_string(), |fix| format!("{error}; {fix}"));
                (outcome, if outcome == PartOutcome::Unfinished { gap } else { Some(reason) })
            }
            (_, None) => (PartOutcome::Complete, None),
            (_, reason) => (PartOutcome::Partial, reason),
        };
        if let Some(Subject { id, full_name }) = &self.subject {
            self.session.note_part(*id, full_name, outcome, reason.as_deref());
        }
        result
    }

    async fn read(&mut self) -> Result<()> {
        // A token that names another entity is trusted only once the repository's id agrees.
        if self.resume.as_ref().is_some_and(|resume| resume.former_entity.is_some()) {
            self.identify().await?;
        }
        self.require_feature()?;
        match (self.job.slots.graph, self.job.list.method.git()) {
            (Some(slots), _) => graph::read(self, slots).await?,
            (None, Some(rows)) => git::read(self, rows).await?,
            (None, None) => rest::read(self).await?,
        }
        let is_whole = !self.job.is_feed() && self.useful_floor().is_none();
        if is_whole && self.seen.is_empty() && self.rows_sent.load(Ordering::Relaxed) == 0 {
            self.confirm_empty().await?;
        }
        Ok(())
    }

    fn start_from(&mut self, position: Position) {
        (self.floor, self.position) = (self.job.floor(&position), position);
    }

    /// Rows are wanted although the position has passed them, until [`Self::reset_floor`].
    pub(super) fn ignore_position(&mut self) {
        self.floor = self.job.floor(&Position::default());
    }

    /// From here on, only rows after the position as it is now are wanted.
    pub(super) fn reset_floor(&mut self) {
        self.floor = self.job.floor(&self.position);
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
        self.ignore_position();
        self.start = self.position.clone();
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

    /// A read by update misses a row that changes under it. That row is above the ceiling, so only
    /// a read that leaves it to the next run may go by update.
    pub(super) fn is_incremental(&self) -> bool {
        let is_bounded =
            |bounds: super::Bounds| bounds.until.is_some() || self.useful_floor().is_some();
        self.job.is_feed() || self.job.own_bounds().is_some_and(is_bounded)
    }

    /// Whether an incremental read wants all rows, which it then takes in order of creation.
    pub(super) fn is_first_read(&self) -> bool {
        self.useful_floor().is_none() && self.job.own_bounds().is_none_or(|it| it.until.is_none())
    }

    /// The last time that a watermark read wants.
    pub(super) fn last_wanted(&self) -> Option<Time> {
        let until = self.job.own_bounds()?.until;
        Some(until.map_or(self.ceiling(), |until| until.min(self.ceiling())))
    }

    /// The sweep that an earlier run began. One by update is worth finishing only for a first read:
    /// it cannot stop early, since that order does not hold.
    pub(super) async fn begun_first_read(&mut self) -> Result<Option<Bookmark>> {
        if self.position.sweep.is_some() {
            self.identify().await?;
        }
        if !self.position.by_creation && self.useful_floor().is_some() {
            self.position.sweep = None;
        }
        Ok(self.position.sweep.as_ref().map(|sweep| sweep.bookmark.clone()))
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
        self.reset_floor();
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
        let top = self.position.sweep.as_ref().map_or(self.ceiling(), |sweep| sweep.top);
        if is_last {
            self.position.advance_to(top);
            self.position.unfinished = unfinished;
            (self.position.sweep, self.position.by_creation) = (None, false);
        } else if let Some(bookmark) = bookmark {
            self.position.sweep = Some(Sweep { top, bookmark, unfinished });
        }
    }

    /// Looks the subject up, if the read needs that. A feed starts over if the name has passed to
    /// another repository, so a method relies on its position only after this. Before it, a 304 can
    /// still end an idle run for free.
    pub(super) async fn identify(&mut self) -> Result<()> {
        if self.subject.is_some() || !(self.job.is_feed() || self.job.decoder.needs_subject()) {
            return Ok(());
        }
        self.look_up().await
    }

    pub(super) async fn look_up(&mut self) -> Result<()> {
        let (owner, name) = self.names();
        let url = name.map_or(self.session.api().join(["users", owner]), |_| self.url([]));
        let request = Request::get(url).known(self.session.began().is_some()).retries(self.retries);
        let decode = |response: Response, _| response.json::<Described>();
        let Described { subject, mut features, r#type } =
            self.session.send(|_| request.clone(), decode).await?;
        if name.is_none() {
            features.owner = r#type.map(|r#type| Owner { r#type });
        }
        // GraphQL gives an owner no id.
        if name.is_some() || self.subject.is_none() {
            self.adopt(subject)?;
        }
        self.features = Some(features);
        self.require_feature()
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
        if self.is_spent() && self.has_advanced() { Err(Error::Stopped) } else { Ok(()) }
    }

    pub(super) fn is_spent(&self) -> bool {
        self.reading.is_spent() && !self.must_finish.load(Ordering::Relaxed)
    }

    /// Keeps the scan from stopping early.
    pub(super) fn must_finish(&self) {
        self.must_finish.store(true, Ordering::Relaxed);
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

/// A repository or an owner.
#[derive(Deserialize)]
struct Described {
    #[serde(flatten)]
    subject: Subject,
    #[serde(flatten)]
    features: Features,
    r#type: Option<String>,
}

/// What an error says of the repository that it came from. A rate limit, and whatever would hold
/// for all repositories, leave it unfinished.
pub(super) fn outcome_of(error: &Error) -> PartOutcome {
    let root = error.root();
    let is_of_all = [Cause::SingleSignOn, Cause::IpAllowList, Cause::RetiredVersion]
        .iter()
        .any(|cause| root.is(cause))
        || [Fault::SingleSignOn, Fault::IpAllowList, Fault::MissingScope, Fault::Invalid]
            .into_iter()
            .any(|fault| root.is_query(fault));
    match error.code() {
        _ if error.is_switched_off() => PartOutcome::SwitchedOff,
        _ if is_of_all => PartOutcome::Unfinished,
        _ if matches!(root, Error::HiddenBySingleSignOn | Error::NotInstalled(_)) => {
            PartOutcome::Unfinished
        }
        _ if matches!(root, Error::UnknownWorkflow { .. }) => PartOutcome::Refused,
        ErrorCode::Forbidden | ErrorCode::NotFound => PartOutcome::Refused,
        _ if matches!(error, Error::OutOfTime(_)) => PartOutcome::Unfinished,
        ErrorCode::Rejected
        | ErrorCode::Unavailable
        | ErrorCode::BadResponse
        | ErrorCode::Incomplete => PartOutcome::Failed,
        _ => PartOutcome::Unfinished,
    }
}
