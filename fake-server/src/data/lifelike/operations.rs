//! What goes on around the code each day: CI, security, visitors, Copilot and the bill.

use std::collections::BTreeMap;

use serde_json::json;

use super::{MEMBERS, OWNER, START, WEEK};
use crate::{
    AlertState, DAY, HOUR, Kind, OwnerMut, RepoMut, Scanner, State, Time, User, digest, format_time,
};

/// The members who have a seat. The last two never use it.
pub(super) const SEATS: u64 = 12;
/// Each job, and the seconds that it usually takes.
const JOBS: [(&str, u64); 2] = [("lint", 70), ("test", 420)];
const SEVERITIES: [&str; 7] = ["medium", "high", "low", "critical", "medium", "high", "medium"];
const PRICE_OF_A_MINUTE: f64 = 0.008;
const PRICE_OF_A_SEAT: f64 = 19.0;

/// The same on every run.
struct Dice(u64, u64);

impl Dice {
    fn below(&mut self, limit: u64) -> u64 {
        self.1 += 1;
        digest::shuffled(self.0, self.1) % limit
    }

    fn percent(&mut self, chance: u64) -> bool {
        self.below(100) < chance
    }
}

/// Plays the day that starts at `midnight`, whose commits must be there already.
pub(super) fn play(state: &mut State, names: &[String], midnight: Time) {
    let mut dice = Dice(midnight.cast_unsigned(), 0);
    let is_workday = (midnight - START) % WEEK < 5 * DAY;
    let mut minutes = BTreeMap::new();
    for name in names {
        let mut repo = state.repo(name);
        minutes.insert(repo.name.clone(), build(&mut repo, midnight, &mut dice));
        let mut repo = repo.at(midnight + 12 * HOUR);
        visit(&mut repo, midnight, &mut dice);
        if is_workday {
            scan(&mut repo, &mut dice);
        }
    }
    let mut owner = OwnerMut { now: midnight + 12 * HOUR, ..state.owner(OWNER) };
    bill(&mut owner, midnight, minutes);
    use_copilot(&mut owner, midnight, if is_workday { 75 } else { 8 }, &mut dice);
    if is_workday {
        let action =
            ["team.add_member", "repo.access", "protected_branch.update"][dice.below(3) as usize];
        let user = User::numbered(dice.below(MEMBERS));
        let (repo, team) = (&names[0], format!("{OWNER}/platform"));
        let entry = json!({ "action": action, "repo": repo, "team": team, "user": user.login, "user_id": user.id });
        owner.add_row(Kind::AuditLog, entry);
    }
}

/// A run for each commit of the day. Some fail, and some of those pass when they are repeated.
/// Returns the minutes that are billed.
fn build(repo: &mut RepoMut, midnight: Time, dice: &mut Dice) -> u64 {
    let is_of_today = |date| (midnight..midnight + DAY).contains(&date);
    let mut pushes = repo.issues.flat_map(|issue| {
        let commits =
            issue.pull.iter().flat_map(|pull| pull.commits.iter().map(move |it| (pull, it)));
        (commits.filter(|(_, it)| is_of_today(it.committer.date)))
            .map(|(pull, it)| (it.clone(), pull.head_ref.clone(), vec![issue.number]))
    });
    let merged = repo.log("main").into_iter().filter(|it| is_of_today(it.committer.date));
    pushes.extend(merged.map(|it| (it, "main".into(), Vec::new())));
    pushes.sort_by_key(|(it, ..)| it.committer.date);
    let mut minutes = 0;
    for (commit, branch, pulls) in pushes {
        let (mut now, sha) = (commit.committer.date, commit.sha.clone());
        let workflow_run = |id| json!({ "id": id, "head_branch": branch, "head_sha": sha });
        let id = repo.at(now).add_run(|run| {
            run.event = if pulls.is_empty() { "push" } else { "pull_request" }.into();
            (run.name, run.display_title) = (Some("CI".into()), commit.message.clone());
            (run.head_branch, run.head_sha) = (Some(branch.clone()), sha.clone());
            (run.head_commit, run.pull_numbers) = (Some(commit), pulls);
        });
        let fails = dice.percent(14);
        minutes += attempt(repo, id, &mut now, fails, dice);
        if fails && dice.percent(40) {
            now += 300;
            repo.at(now).rerun(id);
            minutes += attempt(repo, id, &mut now, false, dice);
        }
        let mut repo = repo.at(now);
        repo.add_row(
            Kind::Artifacts,
            json!({ "name": "coverage", "workflow_run": workflow_run(id) }),
        );
        if branch == "main" {
            repo.add_check_run(&sha, "github-actions", |it| it.name = "test".into());
            repo.finish_check_runs(&sha, if fails { "FAILURE" } else { "SUCCESS" });
            repo.post_status(&sha, "coverage", "SUCCESS");
        }
    }
    minutes
}

fn attempt(repo: &mut RepoMut, run: u64, now: &mut Time, fails: bool, dice: &mut Dice) -> u64 {
    let mut minutes = 0;
    for (name, usual) in JOBS {
        let (queued, seconds) = (2 + dice.below(40), usual / 2 + dice.below(usual));
        let conclusion = if fails && name == "test" { "failure" } else { "success" };
        let end = *now + (queued + seconds).cast_signed();
        repo.at(*now).add_job(run, |job| {
            (job.name, job.queued, job.ending) =
                (name.into(), queued.cast_signed(), Some((end, conclusion)));
        });
        (*now, minutes) = (end, minutes + seconds.div_ceil(60));
    }
    repo.at(*now).finish_run(run, if fails { "failure" } else { "success" });
    minutes
}

fn visit(repo: &mut RepoMut, midnight: Time, dice: &mut Dice) {
    let views = 20 + dice.below(80);
    repo.inventory.views.insert(midnight, views);
    repo.inventory.clones.insert(midnight, dice.below(12));
    for kind in [Kind::Referrers, Kind::Paths] {
        for (row, place) in repo.lists.of_mut(kind).iter_mut().zip(1..) {
            (row["count"], row["uniques"]) = (json!(views * 4 / place), json!(views / place));
        }
    }
    if dice.percent(10) {
        repo.star(User::numbered(100 + dice.below(900)));
    }
}

/// New alerts, and work on those that are open.
fn scan(repo: &mut RepoMut, dice: &mut Dice) {
    for (scanner, chance, title) in [
        (Scanner::Dependabot, 20, "Denial of service in a parser"),
        (Scanner::Code, 10, "A path depends on user input"),
        (Scanner::Secrets, 6, "Example key"),
    ] {
        let open = repo.alerts(scanner).filter(|it| it.state == AlertState::Open);
        for number in Vec::from_iter(open.map(|it| it.number)) {
            match dice.below(100) {
                0..7 => _ = repo.set_alert_state(scanner, number, AlertState::Fixed),
                7 => _ = repo.set_alert_state(scanner, number, AlertState::Dismissed),
                _ => {}
            }
        }
        if dice.percent(chance) || repo.alerts(scanner).next().is_none() {
            let severity = SEVERITIES[dice.below(SEVERITIES.len() as u64) as usize];
            repo.add_alert(scanner, |it| (it.title, it.severity) = (title.into(), severity));
        }
    }
}

fn bill(owner: &mut OwnerMut, midnight: Time, minutes: BTreeMap<String, u64>) {
    let actions = minutes.into_iter().filter(|(_, minutes)| *minutes > 0).map(|(repo, minutes)| {
        ("actions", "Actions Linux", "Minutes", minutes as f64, PRICE_OF_A_MINUTE, repo)
    });
    let seats = SEATS as f64 / 30.0;
    let copilot =
        ("copilot", "Copilot Business", "UserMonths", seats, PRICE_OF_A_SEAT, String::new());
    for (product, sku, unit, quantity, price, repo) in actions.chain([copilot]) {
        let row = json!({
            "date": format_time(midnight), "product": product, "sku": sku, "unitType": unit,
            "quantity": quantity, "pricePerUnit": price, "repositoryName": repo,
            "grossAmount": quantity * price, "netAmount": quantity * price,
        });
        owner.add_row(Kind::BillingUsage, row);
    }
}

fn use_copilot(owner: &mut OwnerMut, midnight: Time, chance: u64, dice: &mut Dice) {
    let (day, now) = (format_time(midnight)[..10].to_owned(), format_time(owner.now));
    let active = Vec::from_iter((0..SEATS - 2).filter(|_| dice.percent(chance)));
    for &number in &active {
        let user = User::numbered(number);
        owner.add_row(
            Kind::CopilotUsers,
            json!({ "day": day, "user_id": user.id, "user_login": user.login }),
        );
        owner.lists.of_mut(Kind::CopilotSeats)[number as usize]["last_activity_at"] = json!(now);
    }
    let mut totals = json!({
        "day": day, "daily_active_users": active.len(),
        "weekly_active_users": SEATS - 2, "monthly_active_users": SEATS - 2,
    });
    let users = owner.lists.of(Kind::CopilotUsers);
    let today = &users[users.len() - active.len()..];
    let names = users.iter().take(1).filter_map(|it| it.as_object()).flat_map(|it| it.keys());
    for name in names.filter(|it| it.ends_with("_count") || it.ends_with("_sum")) {
        totals[name] = json!(today.iter().filter_map(|it| it[name].as_u64()).sum::<u64>());
    }
    owner.add_row(Kind::CopilotMetrics, totals);
}
