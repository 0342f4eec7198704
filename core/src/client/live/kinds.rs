//! The start of each kind of the API: whether its request is taken, and its values have their types.

use super::budget::Budget;
use super::{Finding, Verdict, failure, is_closed};
use crate::scan::Method;
use crate::time::DAY;
use crate::{Client, Error, ErrorKind, Kind, ReadOptions, RepoSet, Target};

/// A kind with few rows could go through a whole repository before its first.
const REQUESTS_PER_KIND: u64 = 5;

pub(super) fn read_each(
    client: &Client,
    budget: &Budget,
    target: &Target,
    set: &RepoSet,
) -> Vec<Finding> {
    let (mut findings, mut filled, mut empty, mut closed, mut left) = (Vec::new(), 0, 0, 0, 0);
    // A clone is not bounded by requests, and a bill of materials is made to order.
    let is_plain = |kind: &&Kind| {
        kind.list.source.git().is_none() && !matches!(kind.list.source.rest(), Some(Method::Sbom))
    };
    for entity in Kind::all().filter(is_plain).filter_map(|kind| target.entity(kind)) {
        let kind = entity.kind();
        let mut options = ReadOptions::new().extra_columns(["all"]).limit(1).within(set.clone());
        options.settle_seconds = Some(0);
        if matches!(kind.list.source.rest(), Some(Method::Daily(_))) {
            options.set("start_date", (client.0.shared.clock.now() - DAY * 3).to_string());
        }
        let read = || -> Result<usize, Error> {
            client.read(&entity, &options)?.map(|batch| Ok(batch?.num_rows())).sum()
        };
        let (rows, warnings) = budget.allow(REQUESTS_PER_KIND, read);
        let mut found = judge(kind, &warnings);
        match rows {
            Ok(1..) => filled += 1,
            Ok(0) => empty += 1,
            Err(error) if error.kind == ErrorKind::Cancelled && budget.is_over() => left += 1,
            Err(error) if error.kind == ErrorKind::Cancelled => empty += 1,
            Err(error) if is_closed(&error) => closed += 1,
            Err(error) => found = Some(failure(&error)),
        }
        findings.extend(found.map(|(verdict, detail)| Finding {
            name: kind.name,
            verdict,
            detail,
        }));
    }
    let detail = format!(
        "{filled} gave rows, {empty} gave none, {closed} are refused or switched off, {left} were not tried"
    );
    let verdict = if left > 0 || filled == 0 { Verdict::Unknown } else { Verdict::Holds };
    findings.insert(0, Finding { name: "kinds", verdict, detail });
    findings
}

/// Of the warnings, only the names of the kind's own columns get out.
fn judge(kind: &Kind, warnings: &[String]) -> Option<(Verdict, String)> {
    let is_odd =
        |name: &&str| warnings.iter().any(|it| it.starts_with(&format!("'{name}' is null")));
    let odd = Vec::from_iter(kind.columns().map(|it| it.name).filter(is_odd));
    match (&odd[..], warnings) {
        ([], []) => None,
        ([], _) => Some((Verdict::Tolerated, "reading it gives a warning".to_owned())),
        _ => Some((Verdict::Differs, format!("values of another type in {}", odd.join(", ")))),
    }
}
