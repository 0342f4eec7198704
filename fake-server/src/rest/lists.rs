//! The lists of a repository, commits and runs aside: their defaults, orders and filters.

use std::borrow::Cow;
use std::sync::Arc;

use super::paging::{PAGINATION_IS_LIMITED, Page, Rank, only_the_first};
use super::{Answer, Call};
use crate::fault::outage_page;
use crate::store::Rows;
use crate::{Caller, Comment, Issue, Kind, Reply, Repo, ReviewComment, Time, digest};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Sort {
    Id,
    Created,
    Updated,
    Comments,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Order {
    sort: Sort,
    descending: bool,
}

impl Order {
    fn asked(call: &Call, sort: Sort, descending_by_default: bool) -> Self {
        let descending = match call.request.param("direction") {
            Some("asc") => false,
            Some("desc") => true,
            _ => descending_by_default,
        };
        Self { sort, descending }
    }

    fn of_comments(call: &Call) -> Self {
        match call.request.param("sort") {
            Some("created") => Self::asked(call, Sort::Created, true),
            Some("updated") => Self::asked(call, Sort::Updated, true),
            _ => Self { sort: Sort::Id, descending: false },
        }
    }

    pub(super) fn of_alerts(call: &Call) -> Self {
        let is_by_update = call.request.param("sort") == Some("updated");
        Self::asked(call, if is_by_update { Sort::Updated } else { Sort::Created }, true)
    }

    /// The id breaks ties, so they keep their order between requests.
    pub(super) fn rank(self, id: u64, created_at: Time, updated_at: Time, comments: u64) -> Rank {
        let value = match self.sort {
            Sort::Id => 0,
            Sort::Created => created_at,
            Sort::Updated => updated_at,
            Sort::Comments => comments.cast_signed(),
        };
        if self.descending { (!value, !id.cast_signed()) } else { (value, id.cast_signed()) }
    }

    fn rank_issue(self, issue: &Issue) -> Rank {
        self.rank(issue.id, issue.created_at, issue.updated_at, issue.comments)
    }

    /// The rows updated at `since` or later.
    fn since<T>(
        self,
        rows: &[Arc<T>],
        since: Option<Time>,
        updated_at: fn(&T) -> Time,
    ) -> Cow<'_, [Arc<T>]> {
        let Some(since) = since else { return rows.into() };
        let is_recent = |row: &Arc<T>| updated_at(row) >= since;
        match (self.sort, self.descending) {
            (Sort::Updated, true) => rows[..rows.partition_point(is_recent)].into(),
            (Sort::Updated, false) => rows[rows.partition_point(|row| !is_recent(row))..].into(),
            _ => rows.iter().filter(|row| is_recent(row)).cloned().collect(),
        }
    }
}

pub(super) fn issues(call: &Call, repo: &mut Repo) -> Answer {
    if !repo.settings.has_issues && !repo.quirks.issues_off_answers_200 {
        return Err(Reply::issues_disabled());
    }
    let sort = match call.request.param("sort") {
        Some("updated") => Sort::Updated,
        Some("comments") => Sort::Comments,
        _ => Sort::Created,
    };
    let order = Order::asked(call, sort, true);
    let rows = in_state(call, repo, Kind::Issues, order)?;
    let rows = order.since(&rows, call.time_param("since")?, |issue| issue.updated_at);
    let page = if call.config.issue_cursors {
        Page::by_cursor(call, &rows, |issue| order.rank_issue(issue))?
    } else {
        Page::uncapped(call, &rows)?
    };
    let renderer = call.renderer(repo);
    Ok(page.reply(call, |issue| renderer.issue(issue)))
}

pub(super) fn pulls(call: &Call, repo: &mut Repo) -> Answer {
    let order = match call.request.param("sort") {
        Some("updated") => Order::asked(call, Sort::Updated, false),
        Some("popularity") => Order::asked(call, Sort::Comments, false),
        Some("long-running") => Order::asked(call, Sort::Created, false),
        _ => Order::asked(call, Sort::Created, true),
    };
    let rows = in_state(call, repo, Kind::Pulls, order)?;
    let renderer = call.renderer(repo);
    Ok(Page::uncapped(call, &rows)?.reply(call, |issue| renderer.pull(issue)))
}

fn in_state(call: &Call, repo: &mut Repo, kind: Kind, order: Order) -> Result<Rows<Issue>, Reply> {
    let closed = call.is_closed_param()?;
    let (quirks, is_on) =
        (&repo.quirks, [repo.settings.has_issues, repo.settings.has_pull_requests]);
    let name = format!("{kind:?} {closed:?} {order:?} {is_on:?} {:?}", quirks.misplaced);
    Ok(repo.issues.listing.view(call.now, name, |it| {
        let in_state = closed.is_none_or(|closed| closed == it.closed_at.is_some());
        let is_listed = in_state && it.is_listed_in(kind) && is_on[usize::from(it.pull.is_some())];
        is_listed.then(|| match kind {
            Kind::Pulls => order.rank(
                it.id,
                it.created_at,
                quirks.sort_time(it.number, it.updated_at),
                it.comments,
            ),
            _ => order.rank_issue(it),
        })
    }))
}

/// The order that is asked for, unless the request times out.
fn order_of_comments(call: &Call, repo: &Repo) -> Result<Order, Reply> {
    let (order, since) = (Order::of_comments(call), call.time_param("since")?);
    let is_old = since.is_some() && since < repo.quirks.comments_time_out_before;
    if is_old && !order.descending { Err(outage_page(502)) } else { Ok(order) }
}

pub(super) fn comments(call: &Call, repo: &mut Repo) -> Answer {
    let order = order_of_comments(call, repo)?;
    let rank = |it: &Comment| Some(order.rank(it.id, it.created_at, it.updated_at, 0));
    let rows = repo.comments.listing.view(call.now, format!("{order:?}"), rank);
    let rows = order.since(&rows, call.time_param("since")?, |comment| comment.updated_at);
    let page = Page::numbered(call, &rows, call.config.caps.comments, PAGINATION_IS_LIMITED)?;
    let renderer = call.renderer(repo);
    Ok(page.reply(call, |comment| renderer.comment(comment)))
}

pub(super) fn review_comments(call: &Call, repo: &mut Repo) -> Answer {
    let order = order_of_comments(call, repo)?;
    let rank = |it: &ReviewComment| Some(order.rank(it.id, it.created_at, it.updated_at, 0));
    let rows = repo.review_comments.listing.view(call.now, format!("{order:?}"), rank);
    let rows = order.since(&rows, call.time_param("since")?, |comment| comment.updated_at);
    let page = Page::numbered(call, &rows, call.config.caps.comments, PAGINATION_IS_LIMITED)?;
    let renderer = call.renderer(repo);
    Ok(page.reply(call, |comment| renderer.review_comment(comment)))
}

pub(super) fn review_comments_of(call: &Call, repo: &Repo, pull: &Issue) -> Answer {
    let (order, since) = (Order::of_comments(call), call.time_param("since")?);
    let mut rows = repo.comments_in(&repo.review_comments, pull);
    rows.retain(|it| Some(it.updated_at) >= since);
    rows.sort_by_key(|it| order.rank(it.id, it.created_at, it.updated_at, 0));
    let renderer = call.renderer(repo);
    Ok(Page::uncapped(call, &rows)?.reply(call, |comment| renderer.review_comment(comment)))
}

pub(super) fn deployments(call: &Call, repo: &mut Repo) -> Answer {
    let order = Order { sort: Sort::Created, descending: true };
    let rows = (repo.deployments.listing).view(call.now, format!("{order:?}"), |it| {
        Some(order.rank(it.id, call.config.sort_time(it.id, it.created_at), 0, 0))
    });
    let renderer = call.renderer(repo);
    Ok(Page::uncapped(call, &rows)?.reply(call, |it| renderer.deployment(it)))
}

/// GitHub promises no order, so a client that relies on one should fail here.
pub(super) fn releases(call: &Call, repo: &mut Repo) -> Answer {
    let (seed, cap) = (call.config.seed, call.config.caps.releases);
    let with_drafts = repo.public_drafts || call.viewer.caller != Caller::Anonymous;
    let rows = repo.releases.listing.view(call.now, format!("{seed} {with_drafts}"), |release| {
        (with_drafts || release.published_at.is_some()).then(|| digest::shuffled(seed, release.id))
    });
    let page = Page::numbered(call, &rows, cap, &only_the_first(cap))?;
    let renderer = call.renderer(repo);
    Ok(page.reply(call, |release| renderer.release(release)))
}

pub(super) fn events(call: &Call, repo: &mut Repo) -> Answer {
    let rows = repo.event_log(call.now);
    let page = Page::numbered(call, &rows, call.config.caps.events, PAGINATION_IS_LIMITED)?;
    let renderer = call.renderer(repo);
    Ok(page.reply(call, |(issue, event)| renderer.event(issue, event)))
}
