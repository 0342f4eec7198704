//! The scan of one repository or owner: where the feed stands, and when to stop.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use crate::{ErrorKind, Level, Outcome};
use parking_lot::Mutex;

use super::features::Features;
use super::gaps::Gaps;
use super::{Method, PriorRun, ReadContext, ReadPlan, RepoCheckpoint, Source, git, graphql, rest};
use crate::decode::{Key, RepoRef};
use crate::error::{Cause, QueryFault, RefusalKind, Result};
use crate::github::{RETRIES, Session};
use crate::time::{SECOND, Time};

pub(super) struct Scan<'a> {
    pub(super) context: &'a ReadContext<'a>,
    pub(super) plan: &'a ReadPlan,
    pub(super) session: &'a Session,
    /// A method moves this to where the feed will stand after a page, then delivers the page.
    pub(super) checkpoint: RepoCheckpoint,
    /// Where the feed stood before.
    pub(super) start: RepoCheckpoint,
    /// Kept until the repository's id confirms it.
    pub(super) resume: Option<PriorRun>,
    /// Looked up only for a feed, and for the columns that name it.
    pub(super) repo: Option<RepoRef>,
    /// Known once the repository is listed or looked up.
    pub(super) features: Option<Features>,
    pub(super) gaps: Mutex<Gaps>,
    /// How often a request is sent again after the server has failed.
    pub(super) retries: u32,
    pub(super) rows_sent: AtomicU64,
    /// No later run could go on from where this one is.
    must_finish: AtomicBool,
    /// Rows with a cursor up to here are not wanted.
    lower_bound: Option<Time>,
    /// Every key delivered. An updated row can come back on any later page.
    pub(super) seen: HashSet<Key>,
    /// Kept between pages whose rows come from a clone.
    pub(super) origin: Option<git::Origin>,
    pub(super) first_page: Mutex<Option<graphql::FirstPage>>,
    /// All its rows, if the organization's list had them.
    pub(super) given_rows: Option<std::sync::Arc<str>>,
}

impl<'a> Scan<'a> {
    /// Of the entity's own repository or owner.
    pub(super) fn named(context: &'a ReadContext<'a>, resume: Option<PriorRun>) -> Self {
        let likely = resume.as_ref().and_then(|resume| resume.checkpoints.values().next().cloned());
        Self { resume, ..Self::new(context, None, likely.unwrap_or_default()) }
    }

    /// Of one of a wildcard's repositories.
    pub(super) fn listed(
        context: &'a ReadContext<'a>,
        repo: RepoRef,
        features: Features,
        checkpoint: RepoCheckpoint,
    ) -> Self {
        Self { features: Some(features), ..Self::new(context, Some(repo), checkpoint) }
    }

    fn new(
        context: &'a ReadContext<'a>,
        repo: Option<RepoRef>,
        checkpoint: RepoCheckpoint,
    ) -> Self {
        let ReadContext { plan, session, .. } = *context;
        let (lower_bound, start, seen) =
            (plan.lower_bound(&checkpoint), checkpoint.clone(), HashSet::new());
        Self {
            context,
            plan,
            session,
            checkpoint,
            start,
            resume: None,
            repo,
            features: None,
            gaps: Mutex::default(),
            retries: RETRIES,
            rows_sent: 0.into(),
            must_finish: false.into(),
            lower_bound,
            seen,
            origin: None,
            first_page: Mutex::default(),
            given_rows: None,
        }
    }

    /// Also notes the outcome, if the repository is known by then.
    pub(super) async fn run(&mut self) -> Result<()> {
        let result = match self.read().await {
            Err(error) => Err(self.explain(error).await),
            done => done,
        };
        let (outcome, reason) = match (&result, self.gaps.lock().reason.clone()) {
            (Err(error), gap) if !error.is(&RefusalKind::EmptyRepository) => {
                let outcome = outcome_of(error);
                let fix = error.hint().filter(|_| outcome != Outcome::SwitchedOff);
                let reason = fix.map_or(error.to_string(), |fix| format!("{error}; {fix}"));
                (outcome, if outcome == Outcome::Unfinished { gap } else { Some(reason) })
            }
            (_, None) => (Outcome::Complete, None),
            (_, reason) => (Outcome::Partial, reason),
        };
        if let Some(repo) = &self.repo {
            let reason = reason.map(|reason| self.session.shared.secrets.scrub(&reason));
            self.context.sender.send_explained(
                repo,
                outcome,
                reason,
                self.gaps.lock().reported as u64,
            );
        }
        result
    }

    async fn read(&mut self) -> Result<()> {
        // A token that names another entity is trusted only once the repository's id agrees.
        if self.resume.as_ref().is_some_and(|resume| resume.former_entity.is_some()) {
            self.identify().await?;
        }
        self.require_feature()?;
        match (self.plan.fields.graph, self.plan.list.source) {
            (Some(fields), _) => graphql::read(self, fields).await?,
            (None, Source::Git(rows)) => git::read(self, rows).await?,
            (None, source) => rest::read(self, source.rest().unwrap_or(Method::Whole)).await?,
        }
        let is_whole = !self.plan.is_feed() && self.useful_lower_bound().is_none();
        if is_whole && self.seen.is_empty() && self.rows_sent.load(Ordering::Relaxed) == 0 {
            self.confirm_empty().await?;
        }
        Ok(())
    }

    /// The numbers of the parents that the read is kept to, if it is.
    pub(super) fn chosen_parents(&self) -> Option<Vec<i64>> {
        let chosen = self.plan.parents.as_ref()?;
        Some(self.repo.as_ref().and_then(|it| chosen.get(&it.id)).cloned().unwrap_or_default())
    }

    /// Tells the reader, before the checkpoint passes it, that history was rewritten.
    pub(super) fn note_rewrite(&self, commits: Option<Vec<String>>) {
        let repository_id = self.repo.as_ref().map_or(0, |repo| repo.id);
        self.context.sender.send_rewrite(repository_id, commits);
    }

    pub(super) fn start_from(&mut self, checkpoint: RepoCheckpoint) {
        (self.lower_bound, self.checkpoint) = (self.plan.lower_bound(&checkpoint), checkpoint);
    }

    /// Rows are wanted although the checkpoint has passed them, until [`Self::reset_lower_bound`].
    pub(super) fn ignore_checkpoint(&mut self) {
        self.lower_bound = self.plan.lower_bound(&RepoCheckpoint::default());
    }

    /// From here on, only rows after the checkpoint as it is now are wanted.
    pub(super) fn reset_lower_bound(&mut self) {
        self.lower_bound = self.plan.lower_bound(&self.checkpoint);
    }

    /// Reads only the runs of these workflows, or with none, of all. The feed starts over if its
    /// position leaves one of them out, as when the option has changed or a workflow's name has.
    pub(super) fn narrow_to(&mut self, workflows: Vec<i64>) {
        let before = &self.checkpoint.workflows;
        let is_among = !workflows.is_empty() && workflows.iter().all(|id| before.contains(id));
        if !before.is_empty() && !is_among {
            self.warn_once("wider", "'workflow' takes in more than before; reading all again");
            self.start = RepoCheckpoint::default();
            self.start_from(RepoCheckpoint::default());
        }
        self.checkpoint.workflows = workflows;
    }

    /// From here on rows are wanted however old they are, and only the refresh counts as progress.
    pub(super) fn begin_refresh(&mut self) {
        self.ignore_checkpoint();
        self.start = self.checkpoint.clone();
    }

    pub(super) fn lower_bound(&self) -> Option<Time> {
        self.lower_bound
    }

    /// The lower bound, unless it is too early to spare a request.
    pub(super) fn useful_lower_bound(&self) -> Option<Time> {
        self.lower_bound.filter(|lower_bound| *lower_bound > Time::EPOCH + SECOND)
    }

    pub(super) fn cutoff(&self) -> Time {
        self.context.cutoff()
    }

    /// A read by update misses a row that changes under it. That row is above the cutoff, so only
    /// a read that leaves it to the next run may go by update.
    pub(super) fn is_incremental(&self) -> bool {
        let is_bounded =
            |bounds: super::Bounds| bounds.until.is_some() || self.useful_lower_bound().is_some();
        self.plan.is_feed() || self.plan.own_bounds().is_some_and(is_bounded)
    }

    /// Whether an incremental read wants all rows, which it then takes in order of creation.
    pub(super) fn is_first_read(&self) -> bool {
        self.useful_lower_bound().is_none()
            && self.plan.own_bounds().is_none_or(|it| it.until.is_none())
    }

    /// The last time that a watermark read wants.
    pub(super) fn last_wanted(&self) -> Option<Time> {
        let until = self.plan.own_bounds()?.until;
        Some(until.map_or(self.cutoff(), |until| until.min(self.cutoff())))
    }

    pub(super) fn has_advanced(&self) -> bool {
        self.checkpoint.is_past(&self.start)
    }

    /// Stopping before the checkpoint has advanced could keep every run at the same place.
    pub(super) fn stop_if_spent(&self) -> Result<()> {
        if self.is_spent() && self.has_advanced() { Err(Cause::Stopped) } else { Ok(()) }
    }

    pub(super) fn is_spent(&self) -> bool {
        self.context.is_spent() && !self.must_finish.load(Ordering::Relaxed)
    }

    /// Keeps the scan from stopping early.
    pub(super) fn must_finish(&self) {
        self.must_finish.store(true, Ordering::Relaxed);
    }

    pub(super) fn refuse_the_future(&self) -> Result<()> {
        self.context.refuse_the_future(&self.checkpoint)
    }

    pub(super) fn log(&self, level: Level, message: impl std::fmt::Display) {
        self.session.log(level, self.about(message));
    }

    pub(super) fn warn_once(&self, topic: &'static str, message: impl std::fmt::Display) {
        self.context.warn_once(topic, self.about(message));
    }

    fn about(&self, message: impl std::fmt::Display) -> String {
        match self.repo.as_ref().filter(|_| self.is_in_wildcard()) {
            Some(repo) => format!("{}: {message}", repo.full_name),
            None => message.to_string(),
        }
    }
}

/// What an error says of the repository that it came from. A rate limit, and whatever would hold
/// for all repositories, leave it unfinished.
pub(super) fn outcome_of(error: &Cause) -> Outcome {
    let root = error.root();
    let is_of_all =
        [RefusalKind::SingleSignOn, RefusalKind::IpAllowList, RefusalKind::RetiredVersion]
            .iter()
            .any(|cause| root.is(cause))
            || [
                QueryFault::SingleSignOn,
                QueryFault::IpAllowList,
                QueryFault::MissingScope,
                QueryFault::Invalid,
            ]
            .into_iter()
            .any(|fault| root.is_query(fault));
    match error.code() {
        _ if error.is_switched_off() => Outcome::SwitchedOff,
        _ if is_of_all => Outcome::Unfinished,
        _ if matches!(root, Cause::HiddenBySingleSignOn | Cause::NotInstalled(_)) => {
            Outcome::Unfinished
        }
        _ if matches!(root, Cause::UnknownWorkflow { .. }) => Outcome::Refused,
        ErrorKind::Forbidden | ErrorKind::NotFound => Outcome::Refused,
        _ if matches!(error, Cause::OutOfTime(_)) => Outcome::Unfinished,
        ErrorKind::Rejected
        | ErrorKind::Unavailable
        | ErrorKind::BadResponse
        | ErrorKind::Incomplete => Outcome::Failed,
        _ => Outcome::Unfinished,
    }
}
