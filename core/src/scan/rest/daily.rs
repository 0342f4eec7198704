//! Reports of a day each, oldest first. GitHub revises the last few, so a feed asks for them again.

use std::collections::HashSet;
use std::sync::atomic::Ordering;

use chrono::{DateTime, Datelike, Utc};
use serde_json::value::RawValue;

use super::rewrite::member;
use crate::decode::Page;
use crate::error::{Cause, RefusalKind, Result};
use crate::github::{Request, Response};
use crate::scan::{Report, Scan};
use crate::time::{DAY, Time};

/// GitHub keeps a year of Copilot's reports.
const DAYS_KEPT: u32 = 364;
/// For so long after its end, a day's report can still be missing or change.
const DAYS_REVISED: u32 = 3;
const BATCH_ROWS: usize = 1000;

pub(super) async fn read(scan: &mut Scan<'_>, report: Report) -> Result<()> {
    scan.look_up().await?;
    scan.refuse_the_future()?;
    let today = scan.session.now().start_of_day();
    let first_open = scan.cutoff().start_of_day() - DAYS_REVISED * DAY;
    let after_bound = scan.lower_bound().map(|it| (it + Time::TICK).start_of_day());
    let created = scan.features.as_ref().and_then(|it| Time::from_rfc3339(it.created_at.as_ref()?));
    // However young the organization, one settled day shows whether it has such reports.
    let earliest = created.map(|it| it.start_of_day().min(first_open - DAY));
    let mut day = after_bound.max(earliest).unwrap_or(Time::EPOCH).max(today - DAYS_KEPT * DAY);
    let end = match (scan.last_wanted(), report) {
        // A watermark would pass the days that may still change.
        (Some(last), _) => first_open.min(last + Time::TICK),
        (None, Report::Billing) => today + DAY,
        (None, Report::Copilot) => today,
    };
    let mut has_answered = scan.checkpoint.high_watermark.is_some();
    while day < end {
        scan.stop_if_spent()?;
        let rows = match fetch(scan, report, day).await {
            Err(error) if error.is(&RefusalKind::NotFound) && day >= first_open && has_answered => {
                Vec::new()
            }
            rows => rows?,
        };
        has_answered = true;
        deliver(scan, &rows, day).await?;
        day = day + DAY;
        if day <= first_open {
            scan.checkpoint.advance_to(day.just_before());
            scan.save().await?;
        }
    }
    match scan.plan.own_bounds().and_then(|bounds| bounds.until) {
        Some(upper) if upper >= first_open && scan.rows_sent.load(Ordering::Relaxed) == 0 => {
            let error = Cause::OpenWindow { upper, cutoff: first_open };
            Err(error.advised("read this kind with 'feed: true'", None))
        }
        _ => Ok(()),
    }
}

/// The JSON of each row.
async fn fetch(scan: &Scan<'_>, report: Report, day: Time) -> Result<Vec<String>> {
    let (date, path) = (DateTime::<Utc>::from(day).date_naive(), scan.plan.list.path.split('/'));
    let (url, name) = match report {
        Report::Billing => {
            let root = ["organizations", scan.names().0];
            let mut url = scan.session.api().join(root.into_iter().chain(path));
            let query = format!("year={}&month={}&day={}", date.year(), date.month(), date.day());
            url.set_query(Some(&query));
            (url, "usageItems")
        }
        Report::Copilot => {
            let mut url = scan.url(path);
            url.set_query(Some(&format!("day={date}")));
            (url, "download_links")
        }
    };
    let decode = |response: Response, _| {
        let list = if response.status == 204 { "[]" } else { member(&response.body, name)? };
        let items = serde_json::from_str::<Vec<&RawValue>>(list)?;
        Ok(Vec::from_iter(items.iter().map(|it| it.get().to_owned())))
    };
    let items = scan.session.send(|_| Request::get(url.clone()), decode).await?;
    if report == Report::Billing {
        return Ok(items);
    }
    let mut rows = Vec::new();
    for link in items {
        let link: String = serde_json::from_str(&link)?;
        rows.extend(scan.session.download(&link, lines).await?);
    }
    Ok(rows)
}

fn lines(file: &str) -> Result<Vec<String>> {
    let rows = serde_json::Deserializer::from_str(file).into_iter::<&RawValue>();
    rows.map(|row| Ok(row?.get().to_owned())).collect()
}

async fn deliver(scan: &mut Scan<'_>, rows: &[String], day: Time) -> Result<()> {
    let (plan, mut keys) = (scan.plan, HashSet::new());
    // No key spans two days.
    scan.seen.clear();
    for rows in rows.chunks(BATCH_ROWS) {
        let mut body = format!("[{}]", rows.join(","));
        if let Some(rewrite) = plan.list.rewrite {
            body = rewrite.apply(&body, None, day)?;
        }
        let page = Page::parse(body, plan.listed_projection(), None)?;
        keys.extend(page.rows().map(|row| row.key(&plan.fields.key)));
        scan.deliver(&page).await?;
    }
    if keys.len() < rows.len() {
        let lost = rows.len() - keys.len();
        scan.warn_of_gap(format_args!("{lost} rows of {day} repeat a key, and are left out"));
    }
    Ok(())
}
