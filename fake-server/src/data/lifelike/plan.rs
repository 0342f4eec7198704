//! Draws a repository's history. Work grows until reviews queue up; from week 15 a review rota
//! shortens the waits, and production is deployed daily instead of twice a week.

use super::project::{Entry, Step};
use super::{MEMBERS, START, WEEK};
use crate::{DAY, HOUR, Time, User, digest};

/// Counted from 0.
const ROTA_WEEK: Time = 14;
const DAY_STARTS: Time = 9 * HOUR;
const WORKING_DAY: Time = 8 * HOUR;
const WORKING_WEEK: Time = 5 * WORKING_DAY;
const ISSUES_PER_PULL: f64 = 0.5;
const VERBS: [&str; 6] = ["Fix", "Speed up", "Simplify", "Test", "Document", "Rework"];
const SUBJECTS: [&str; 6] =
    ["sign-in", "the export", "search", "paging", "the \"retry\" option", "invoices"];

/// Working seconds since the start, so that nothing happens at night or on a weekend.
type Worked = Time;

struct Plan {
    seed: u64,
    rolls: u64,
    entries: Vec<Entry>,
}

pub(super) fn history(seed: u64, pulls_a_week: f64, end: Time) -> Vec<Entry> {
    let mut plan = Plan { seed, rolls: 0, entries: Vec::new() };
    let (mut now, mut number) = (0, 0);
    while calendar(now) < end {
        number += 1;
        match plan.chance(1.0 / (1.0 + ISSUES_PER_PULL)) {
            true => plan.pull(now, number),
            false => plan.issue(now, number),
        }
        let growth = 1.0 + 0.025 * (now / WORKING_WEEK).min(ROTA_WEEK) as f64;
        let items_a_week = pulls_a_week * (1.0 + ISSUES_PER_PULL) * growth;
        now += 1 + (2.0 * plan.fraction() * WORKING_WEEK as f64 / items_a_week) as Time;
    }
    (0..(end - START) / WEEK * 5).for_each(|day| plan.deployments(day));
    plan.entries.retain(|(time, ..)| *time < end);
    plan.entries
}

fn calendar(worked: Worked) -> Time {
    let (week, day) = (worked / WORKING_WEEK, worked % WORKING_WEEK / WORKING_DAY);
    START + week * WEEK + day * DAY + DAY_STARTS + worked % WORKING_DAY
}

/// The median, in working hours.
fn review_wait(now: Worked) -> f64 {
    match now / WORKING_WEEK {
        week @ ..ROTA_WEEK => 3.0 + 0.06 * (week * week) as f64,
        ROTA_WEEK => 4.0,
        _ => 1.5,
    }
}

impl Plan {
    fn pull(&mut self, mut now: Worked, number: u64) {
        let (member, is_bump, draft) = (self.below(MEMBERS), self.chance(0.08), self.chance(0.2));
        let reviewer = User::numbered((member + 1 + self.below(MEMBERS - 1)) % MEMBERS);
        let (author, mut title) = match is_bump {
            true => (User::named("updater[bot]"), format!("Bump the parser to 1.{number}")),
            false => (User::numbered(member), self.title()),
        };
        if !is_bump && self.chance(0.3) {
            title = format!("Bug {} - {title}", 1_900_000 + self.below(100_000));
        }
        self.add(now, number, Step::OpenPull { author: author.clone(), title, draft });
        let label = if is_bump { "dependencies" } else { self.pick(&["feature", "fix", "chore"]) };
        self.add(now, number, Step::Label(label));
        if draft {
            self.after(&mut now, 3.0, number, Step::Push);
            self.after(&mut now, 2.0, number, Step::Ready);
        }
        self.after(&mut now, 0.05, number, Step::RequestReview(reviewer.clone()));
        if self.chance(0.4) {
            let bot = User::named("linter[bot]");
            self.after(&mut now, 0.05, number, Step::Review(bot, "COMMENTED"));
        }
        let wait = review_wait(now);
        if self.chance(0.07) {
            return self.after(&mut now, 40.0, number, Step::Close("NOT_PLANNED"));
        }
        while self.chance(0.35) {
            self.after(&mut now, wait, number, Step::Review(reviewer.clone(), "CHANGES_REQUESTED"));
            let answer = self.pick(&[Step::Push, Step::Push, Step::ForcePush, Step::CatchUp]);
            self.after(&mut now, 2.0, number, answer);
            self.add(now, number, Step::Comment(author.clone()));
        }
        self.after(&mut now, wait, number, Step::Review(reviewer.clone(), "APPROVED"));
        if self.chance(0.3) {
            self.add(now, number, Step::Comment(reviewer));
        }
        self.after(&mut now, 1.0, number, Step::Merge);
    }

    fn issue(&mut self, mut now: Worked, number: u64) {
        // Some come from outside the organisation.
        let (author, title) = (User::numbered(self.below(MEMBERS + 4)), self.title());
        let (issue_type, label) = self.pick(&[("Bug", "bug"), ("Task", "chore")]);
        self.add(now, number, Step::OpenIssue { author, title, issue_type });
        self.after(&mut now, 2.0, number, Step::Label(label));
        if self.chance(0.15) {
            return;
        }
        let (owner, priority) = (User::numbered(self.below(MEMBERS)), self.pick(&["High", "Low"]));
        self.add(now, number, Step::Prioritize(priority));
        self.after(&mut now, 4.0, number, Step::Assign(owner.clone()));
        self.after(&mut now, 4.0, number, Step::Comment(owner));
        while self.chance(0.1) {
            self.after(&mut now, 12.0, number, Step::Close("COMPLETED"));
            self.after(&mut now, 12.0, number, Step::Reopen);
        }
        let reason = if self.chance(0.85) { "COMPLETED" } else { "NOT_PLANNED" };
        self.after(&mut now, 20.0, number, Step::Close(reason));
    }

    fn deployments(&mut self, day: Time) {
        let mut now = day * WORKING_DAY + 4 * HOUR;
        self.add(now, 0, Step::Deploy { environment: "staging", outcome: "SUCCESS" });
        let is_daily = day / 5 >= ROTA_WEEK;
        if !self.chance(0.9) || !(is_daily || day % 5 % 2 == 1) {
            return;
        }
        let deploy = |outcome| Step::Deploy { environment: "production", outcome };
        while self.chance(if is_daily { 0.06 } else { 0.2 }) {
            self.after(&mut now, 1.5, 0, deploy("FAILURE"));
        }
        self.after(&mut now, 1.5, 0, deploy("SUCCESS"));
    }

    fn add(&mut self, now: Worked, number: u64, step: Step) {
        self.entries.push((calendar(now), number, step));
    }

    /// Waits have a long tail: from a seventh of the median to seven times it.
    fn after(&mut self, now: &mut Worked, median_hours: f64, number: u64, step: Step) {
        let spread = (2.0 * (self.fraction() - self.fraction())).exp();
        *now += 1 + (median_hours * spread * HOUR as f64) as Time;
        self.add(*now, number, step);
    }

    fn title(&mut self) -> String {
        format!("{} {}", self.pick(&VERBS), self.pick(&SUBJECTS))
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize].clone()
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.fraction() < probability
    }

    fn fraction(&mut self) -> f64 {
        self.below(1_000_000) as f64 / 1e6
    }

    fn below(&mut self, limit: u64) -> u64 {
        self.rolls += 1;
        digest::shuffled(self.seed, self.rolls) % limit
    }
}
