//! Progress on stderr: a live line on a terminal, and elsewhere a plain one now and then.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{FormattedDuration, HumanCount, HumanDuration, ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use pz_github_core::{Deferred, Entity, Hooks, Level, RateLimit, Stats, Wait};

use super::{counted, one_line, say};

const LIVE_INTERVAL: Duration = Duration::from_millis(100);
const PLAIN_INTERVAL: Duration = Duration::from_secs(15);
/// A shorter pause is not worth a line in a log.
const NOTABLE_WAIT: Duration = Duration::from_secs(3);

#[derive(Debug)]
pub(crate) struct Meter {
    bar: Option<ProgressBar>,
    status: Mutex<Status>,
}

#[derive(Debug, Default)]
struct Status {
    /// The rows and requests of each read that is under way.
    reads: BTreeMap<String, (u64, u64)>,
    /// When a sync began, and how many repositories its kinds have done and have in all.
    overall: Option<(Instant, u64, u64)>,
    budgets: BTreeMap<String, RateLimit>,
    /// When the pause ends, and its reason.
    wait: Option<(Instant, String)>,
}

impl Meter {
    /// `may_redraw` is false while rows stream to the same screen.
    pub(crate) fn start(may_redraw: bool) -> Arc<Self> {
        let style = ProgressStyle::with_template("{wide_msg}").ok();
        let bar = style.map(|style| ProgressBar::new_spinner().with_style(style));
        let bar = bar.filter(|bar| {
            may_redraw
                && !tracing::dispatcher::has_been_set()
                && io::stderr().is_terminal()
                && !bar.is_hidden()
        });
        let interval = if bar.is_some() { LIVE_INTERVAL } else { PLAIN_INTERVAL };
        let meter = Arc::new(Self { bar, status: Mutex::default() });
        let ticking = meter.clone();
        thread::spawn(move || {
            loop {
                thread::sleep(interval);
                ticking.show();
            }
        });
        meter
    }

    pub(crate) fn plan(&self, repositories: u64) {
        self.status.lock().overall = Some((Instant::now(), 0, repositories));
    }

    pub(crate) fn begin(&self, entity: &Entity) {
        self.status.lock().reads.insert(entity.to_string(), (0, 0));
    }

    /// The client reports progress before a batch is taken, so its own count is a batch behind.
    pub(crate) fn add(&self, entity: &Entity, rows: u64, repositories: u64) {
        let mut status = self.status.lock();
        status.reads.entry(entity.to_string()).and_modify(|read| read.0 += rows);
        status
            .overall
            .iter_mut()
            .for_each(|(_, done, all)| *done = (*done + repositories).min(*all));
    }

    pub(crate) fn finish(&self, entity: &Entity) {
        self.status.lock().reads.remove(&entity.to_string());
    }

    /// As GitHub last told it.
    pub(crate) fn budget(&self, resource: &str) -> Option<RateLimit> {
        self.status.lock().budgets.get(resource).cloned()
    }

    /// Takes the live line off the screen.
    pub(crate) fn end(&self) {
        let mut status = self.status.lock();
        status.reads.clear();
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }

    /// A line that stays.
    pub(crate) fn say(&self, message: impl Display) {
        match &self.bar {
            Some(bar) => bar.suspend(|| say(message)),
            None => say(message),
        }
    }

    fn show(&self) {
        let status = self.status.lock();
        if status.reads.is_empty() {
            return;
        }
        let line = one_line(&status.to_string());
        match &self.bar {
            Some(bar) => {
                if bar.is_finished() {
                    bar.reset();
                }
                bar.set_message(line);
            }
            None => say(line),
        }
    }
}

impl Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let wait = self.wait.as_ref().filter(|(end, _)| *end > Instant::now());
        for (index, (entity, (rows, requests))) in self.reads.iter().enumerate() {
            write!(f, "{}{entity}: ", if index > 0 { "; " } else { "" })?;
            if let Some((end, _)) = wait.filter(|_| index == 0) {
                write!(f, "waiting {}, ", FormattedDuration(end.duration_since(Instant::now())))?;
            }
            write!(f, "{}, {}", counted(*rows, "row"), counted(*requests, "request"))?;
        }
        if let Some((began, done @ 1.., all)) = self.overall {
            // The pace so far has the waits in it, but for the rest of this one.
            let pause = wait.map(|(end, _)| end.duration_since(Instant::now())).unwrap_or_default();
            let left = (began.elapsed() + pause).mul_f64((all - done) as f64 / done as f64) + pause;
            let (done, all) = (HumanCount(done), HumanCount(all));
            write!(
                f,
                "; {done} of {all} repositories and kinds, about {} to go",
                HumanDuration(left)
            )?;
        }
        for (resource, budget) in &self.budgets {
            write!(f, ", {} {resource} left", HumanCount(budget.remaining))?;
        }
        wait.map_or(Ok(()), |(_, reason)| write!(f, " ({reason})"))
    }
}

impl Hooks for Meter {
    fn log(&self, level: Level, context: &str, message: &str) {
        let colon = if context.is_empty() { "" } else { ": " };
        match level {
            Level::Info => tracing::info!("{context}{colon}{message}"),
            Level::Note => self.say(format_args!("note: {context}{colon}{message}")),
            _ => self.say(format_args!("warning: {context}{colon}{message}")),
        }
    }

    fn progress(&self, entity: &str, stats: &Stats) {
        self.status
            .lock()
            .reads
            .get_mut(entity)
            .into_iter()
            .for_each(|read| read.1 = stats.requests);
    }

    fn rate_limit(&self, limit: &RateLimit) {
        self.status.lock().budgets.insert(limit.resource.clone(), limit.clone());
    }

    fn wait(&self, duration: Duration, reason: &str) -> Deferred<Wait> {
        let end = Instant::now().checked_add(duration);
        self.status.lock().wait = end.map(|end| (end, reason.to_owned()));
        if duration >= NOTABLE_WAIT {
            self.show();
        }
        Box::pin(std::future::ready(Wait::Sleep))
    }
}
