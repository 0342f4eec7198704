//! The three lists of security alerts, of a repository and of an organisation.

use super::lists::Order;
use super::paging::{Page, Rank};
use super::{Answer, Call};
use crate::{Alert, Caller, Owner, Reply, Repo, Scanner};

pub(super) fn list(call: &Call, repo: &mut Repo, scanner: Scanner) -> Answer {
    call.require_credential()?;
    require_switched_on(repo, scanner)?;
    if repo.settings.is_read_only {
        return Err(refusal(usual_status(scanner)));
    }
    let order = Order::of_alerts(call);
    let rank = |it: &Alert| rank(order, it.number, it);
    let name = format!("{order:?} {:?}", call.request.param("secret_type"));
    let listing = &mut repo.alerts[scanner as usize].listing;
    let rows = listing.view(call.now, name, |it| is_listed(call, it).then(|| rank(it)));
    let page = match scanner {
        Scanner::Dependabot => Page::by_cursor_alone(call, &rows, |it| rank(it))?,
        _ => Page::uncapped(call, &rows)?,
    };
    let renderer = call.renderer(repo);
    Ok(page.reply(call, |alert| renderer.alert(scanner, alert, hides_secret(call))))
}

/// `repos` are those of the organisation that the caller can read.
pub(super) fn of_organization(
    call: &Call,
    owner: &Owner,
    repos: &[&Repo],
    scanner: Scanner,
) -> Answer {
    // An owner or a security manager has more than read access everywhere.
    let is_read_only = repos.iter().any(|it| it.settings.is_read_only);
    let status = owner.alerts_refusal.filter(|_| matches!(call.viewer.caller, Caller::User(_)));
    if let Some(status) = status.or(is_read_only.then(|| usual_status(scanner))) {
        return Err(refusal(status));
    }
    let order = Order::of_alerts(call);
    let rank = |(repo, alert): &(&Repo, &Alert)| rank(order, repo.id << 24 | alert.number, alert);
    let mut rows = Vec::new();
    for &repo in repos {
        if owner.lists_alerts_when_off || require_switched_on(repo, scanner).is_ok() {
            let alerts = repo.alerts[scanner as usize].listing.shown().values();
            rows.extend(alerts.filter(|it| is_listed(call, it)).map(|it| (repo, &**it)));
        }
    }
    rows.sort_by_key(rank);
    let page = match scanner {
        Scanner::Dependabot => Page::by_cursor_alone(call, &rows, rank)?,
        _ => Page::by_cursor(call, &rows, rank)?,
    };
    Ok(page
        .reply(call, |(repo, it)| call.renderer(repo).into_alert(scanner, it, hides_secret(call))))
}

fn rank(order: Order, id: u64, alert: &Alert) -> Rank {
    order.rank(id, alert.created_at, alert.updated_at.unwrap_or(alert.created_at), 0)
}

fn is_listed(call: &Call, alert: &Alert) -> bool {
    let types = call.request.param("secret_type").unwrap_or(Alert::DEFAULT_TYPE);
    types.split(',').any(|name| name == alert.secret_type)
}

/// Older releases of Enterprise Server do not know the parameter.
fn hides_secret(call: &Call) -> bool {
    call.request.param("hide_secret") == Some("true") && !call.config.api_v3_prefix
}

fn usual_status(scanner: Scanner) -> u16 {
    if scanner == Scanner::Secrets { 404 } else { 403 }
}

fn refusal(status: u16) -> Reply {
    match status {
        404 => Reply::not_found(),
        _ => Reply::error(status, "You are not authorized to perform this operation."),
    }
}

fn require_switched_on(repo: &Repo, scanner: Scanner) -> Result<(), Reply> {
    let (status, message) = match (scanner, repo.settings.scanners_off.contains(&scanner)) {
        (Scanner::Dependabot, true) => (403, "Dependabot alerts are disabled for this repository."),
        (Scanner::Code, true) => (404, "no analysis found"),
        (Scanner::Secrets, true) => (404, "Secret scanning is disabled on this repository."),
        (Scanner::Dependabot, false) if repo.settings.archived => {
            (403, "Dependabot alerts are not available for archived repositories.")
        }
        _ => return Ok(()),
    };
    Err(Reply::error(status, message))
}
