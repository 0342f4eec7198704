//! Workflows, their runs, and the jobs and attempts of those.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use super::paging::{PAGINATION_IS_LIMITED, Page, only_the_first};
use super::render;
use super::{Answer, Call};
use crate::{DAY, Reply, Repo, Run, Time, parse_time};

type Filter = fn(&Run, &str) -> bool;

const FILTERS: [(&str, Filter); 6] = [
    ("status", |run, value| {
        [&run.status, &run.conclusion].iter().any(|it| it.as_deref() == Some(value))
    }),
    ("branch", |run, value| run.head_branch.as_deref() == Some(value)),
    ("event", |run, value| run.event == value),
    ("actor", |run, value| run.actor.as_ref().is_some_and(|actor| actor.login == value)),
    ("head_sha", |run, value| run.head_sha == value),
    ("check_suite_id", |run, value| value.parse() == Ok(run.check_suite_id)),
];

/// `path` is what follows `actions/`.
pub(super) fn answer(call: &Call, repo: &mut Repo, path: &str) -> Answer {
    match path.split('/').collect::<Vec<_>>()[..] {
        ["runs"] => list(call, repo, None),
        ["runs", id] => Ok(render::reply(call.renderer(repo).run(run(repo, id)?))),
        ["runs", id, "jobs"] => jobs(call, repo, run(repo, id)?),
        ["runs", id, "attempts", number] => {
            let attempt = run(repo, id)?.attempts().find(|it| number.parse() == Ok(it.run_attempt));
            Ok(render::reply(call.renderer(repo).run(attempt.ok_or_else(Reply::not_found)?)))
        }
        ["workflows", key, "runs"] => {
            let found =
                repo.workflows.iter().find(|it| it.file() == key || key.parse() == Ok(it.id));
            let id = found.ok_or_else(Reply::not_found)?.id;
            list(call, repo, Some(id))
        }
        _ => Err(Reply::not_found()),
    }
}

/// As it is now, though the list may still show an older version.
fn run<'a>(repo: &'a Repo, id: &str) -> Result<&'a Run, Reply> {
    id.parse().ok().and_then(|id| repo.run(id)).ok_or_else(Reply::not_found)
}

fn jobs(call: &Call, repo: &Repo, run: &Run) -> Answer {
    let wants_all = call.request.param("filter") == Some("all");
    let mut jobs = Vec::from_iter(&run.jobs);
    jobs.retain(|job| wants_all || job.run_attempt == run.run_attempt);
    let (page, renderer) = (Page::uncapped(call, &jobs)?, call.renderer(repo));
    Ok(page.wrapped(call, "jobs", jobs.len(), |job| renderer.job(run, job)))
}

/// The plain list, or with a filter the one that comes from a search index.
fn list(call: &Call, repo: &mut Repo, workflow: Option<u64>) -> Answer {
    let caps = call.config.caps;
    let created = call.request.param("created");
    let filters: Vec<_> = FILTERS
        .iter()
        .filter_map(|(name, filter)| Some((filter, call.request.param(name)?)))
        .collect();
    let is_filtered = created.is_some() || !filters.is_empty();
    let time = |run: &Run| match is_filtered {
        true => run.created_at,
        false => call.config.sort_time(run.id, run.created_at),
    };
    let (listing, cap, refusal) = if is_filtered {
        (&mut repo.run_index, caps.filtered_runs, only_the_first(caps.filtered_runs))
    } else {
        (&mut repo.runs.listing, caps.runs, PAGINATION_IS_LIMITED.into())
    };
    let all = listing.view(call.now, format!("newest first of {workflow:?}"), |run| {
        workflow.is_none_or(|id| id == run.workflow_id).then_some(Reverse((time(run), run.id)))
    });

    let mut rows = &all[..];
    if let Some(created) = created {
        let range = created_range(created).ok_or_else(Reply::invalid)?;
        rows = &rows[rows.partition_point(|run| run.created_at > *range.end())..];
        rows = &rows[..rows.partition_point(|run| run.created_at >= *range.start())];
    }
    let matching: Vec<_>;
    if !filters.is_empty() {
        matching = rows
            .iter()
            .filter(|run| filters.iter().all(|(keep, value)| keep(run, value)))
            .cloned()
            .collect();
        rows = &matching;
    }

    let page = Page::numbered(call, rows, cap, &refusal)?;
    let renderer = call.renderer(repo);
    let total = rows.len().min(caps.total_count);
    Ok(page.wrapped(call, "workflow_runs", total, |run| renderer.run(run)))
}

/// Reads GitHub's search syntax for dates, in which a bare date stands for its whole day.
fn created_range(text: &str) -> Option<RangeInclusive<Time>> {
    let first = |text| if text == "*" { Some(Time::MIN) } else { parse_time(text) };
    let last = |text: &str| match text {
        "*" => Some(Time::MAX),
        _ if text.contains('T') => parse_time(text),
        _ => Some(parse_time(text)? + DAY - 1),
    };
    let value = text.trim_start_matches(['<', '>', '=']);
    Some(match &text[..text.len() - value.len()] {
        ">=" => first(value)?..=Time::MAX,
        ">" => last(value)?.checked_add(1)?..=Time::MAX,
        "<=" => Time::MIN..=last(value)?,
        "<" => Time::MIN..=first(value)?.checked_sub(1)?,
        "" => {
            let (from, to) = value.split_once("..").unwrap_or((value, value));
            first(from)?..=last(to)?
        }
        _ => return None,
    })
}
