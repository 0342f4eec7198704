//! The three lists of security alerts.

use super::lists::Order;
use super::paging::Page;
use super::{Answer, Call};
use crate::{Alert, Reply, Repo, Scanner};

pub(super) fn list(call: &Call, repo: &mut Repo, scanner: Scanner) -> Answer {
    call.require_credential()?;
    if repo.settings.scanners_off.contains(&scanner) {
        return Err(switched_off(scanner));
    }
    if repo.settings.archived && scanner == Scanner::Dependabot {
        return Err(Reply::error(
            403,
            "Dependabot alerts are not available for archived repositories.",
        ));
    }
    if repo.settings.is_read_only {
        return Err(match scanner {
            Scanner::Secrets => Reply::not_found(),
            _ => Reply::error(403, "You are not authorized to perform this operation."),
        });
    }
    let order = Order::of_alerts(call);
    let rank = |it: &Alert| {
        order.rank(it.number, it.created_at, it.updated_at.unwrap_or(it.created_at), 0)
    };
    let listing = &mut repo.alerts[scanner as usize].listing;
    let types = call.request.param("secret_type");
    let is_listed = |it: &Alert| match types {
        Some(types) => types.split(',').any(|name| name == it.secret_type),
        None => it.secret_type == Alert::DEFAULT_TYPE,
    };
    let rows = listing
        .view(call.now, format!("{order:?} {types:?}"), |it| is_listed(it).then(|| rank(it)));
    let page = match scanner {
        Scanner::Dependabot => Page::by_cursor_alone(call, &rows, |it| rank(it))?,
        _ => Page::uncapped(call, &rows)?,
    };
    // Older releases of Enterprise Server do not know the parameter.
    let hides = call.request.param("hide_secret") == Some("true") && !call.config.api_v3_prefix;
    let renderer = call.renderer(repo);
    Ok(page.reply(call, |alert| renderer.alert(scanner, alert, hides)))
}

fn switched_off(scanner: Scanner) -> Reply {
    match scanner {
        Scanner::Dependabot => {
            Reply::error(403, "Dependabot alerts are disabled for this repository.")
        }
        Scanner::Code => Reply::error(404, "no analysis found"),
        Scanner::Secrets => Reply::error(404, "Secret scanning is disabled on this repository."),
    }
}
