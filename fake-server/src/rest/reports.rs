//! Lists that are asked for by time, and reports that come as files.

use serde_json::{Value, json};

use super::lists::Order;
use super::paging::Page;
use super::{Answer, Call};
use crate::store::id_of_name;
use crate::{DAY, Kind, Owner, Reply, Repo, Request, State, Time, parse_time};

/// Every link has it in its query.
pub const SIGNATURE: &str = "signature-of-a-download";
const FILES_A_DAY: usize = 2;

fn time(value: &Value) -> Time {
    value.as_str().and_then(parse_time).unwrap_or(0)
}

fn of_day<'a>(rows: &'a [Value], field: &str, day: Time) -> Vec<&'a Value> {
    rows.iter().filter(|it| (day..day + DAY).contains(&time(&it[field]))).collect()
}

pub(super) fn sorted(call: &Call, rows: &[Value]) -> Answer {
    let order = Order::of_alerts(call);
    let rank = |it: &&Value| {
        let id = id_of_name(&it["html_url"].to_string());
        order.rank(id, time(&it["created_at"]), time(&it["updated_at"]), 0)
    };
    let mut rows = Vec::from_iter(rows);
    rows.sort_by_key(rank);
    Ok(Page::by_cursor_alone(call, &rows, rank)?.reply(call, |it| *it))
}

/// Three months unless `created:` asks for more, and with `traffic_window` never over 180 days.
pub(super) fn audit_log(call: &Call, rows: &[Value]) -> Answer {
    let since = match call.request.param("phrase") {
        Some(it) => {
            it.strip_prefix("created:>=").and_then(parse_time).ok_or_else(Reply::invalid)?
        }
        None => call.now - 90 * DAY,
    };
    let millis = |it: &Value| it["@timestamp"].as_i64().unwrap_or(0);
    let sign = if call.request.param("order") == Some("asc") { 1 } else { -1 };
    let rank = |it: &&Value| {
        (sign * millis(it), id_of_name(&it["_document_id"].to_string()).cast_signed())
    };
    let oldest = if call.config.traffic_window { since.max(call.now - 180 * DAY) } else { since };
    let mut rows = Vec::from_iter(rows.iter().filter(|it| millis(it) >= oldest * 1000));
    rows.sort_by_key(rank);
    Ok(Page::by_cursor_alone(call, &rows, rank)?.reply(call, |it| *it))
}

pub(super) fn usage(call: &Call, rows: &[Value]) -> Answer {
    let [year, month, day] =
        ["year", "month", "day"].map(|it| call.request.param(it).unwrap_or(""));
    let day = parse_time(&format!("{year}-{month:0>2}-{day:0>2}")).ok_or_else(Reply::invalid)?;
    Ok(Reply::value(200, &json!({ "usageItems": of_day(rows, "date", day) })))
}

pub(super) fn links(call: &Call, owner: &Owner, kind: Kind) -> Answer {
    let day = call.time_param("day")?.ok_or_else(Reply::invalid)?;
    if day + DAY > call.now || of_day(owner.lists.of(kind), "day", day).is_empty() {
        return Ok(Reply::empty(204));
    }
    let link = |part| {
        let query = format!("kind={}&day={day}&part={part}&sig={SIGNATURE}", kind.path());
        format!("{}/downloads/{}?{query}", call.api, owner.account.id)
    };
    let links = Vec::from_iter((0..FILES_A_DAY).map(link));
    Ok(Reply::value(
        200,
        &json!({ "download_links": links, "report_day": call.request.param("day") }),
    ))
}

/// `path` is what follows `dependency-graph/`. Only Enterprise Server still has the one-step form.
pub(super) fn sbom(call: &Call, repo: &Repo, path: &str) -> Answer {
    let (is_older, api, id) = (call.config.api_v3_prefix, call.api, repo.id);
    match path.split('/').collect::<Vec<_>>()[..] {
        ["sbom"] if is_older => Ok(Reply::value(200, &json!({ "sbom": packages(repo) }))),
        ["sbom", "generate-report"] if !is_older => {
            let ready = call.now + repo.quirks.sbom_delay;
            let url = format!("{api}/repositories/{id}/dependency-graph/sbom/fetch-report/{ready}");
            Ok(Reply::value(201, &json!({ "sbom_url": url })))
        }
        ["sbom", "fetch-report", ready] if ready.parse().is_ok_and(|it: Time| it > call.now) => {
            Ok(Reply::empty(202))
        }
        ["sbom", "fetch-report", _] => {
            Ok(Reply::redirect(302, &format!("{api}/downloads/{id}?sig={SIGNATURE}")))
        }
        _ => Err(Reply::not_found()),
    }
}

fn packages(repo: &Repo) -> Value {
    json!({ "spdxVersion": "SPDX-2.3", "packages": repo.lists.of(Kind::Dependencies) })
}

/// As a storage service does, it refuses a credential that is not its own.
pub(super) fn download(state: &State, request: &Request, id: u64) -> Answer {
    if request.header("authorization").is_some() || request.param("sig") != Some(SIGNATURE) {
        return Err(Reply::error(403, "Server failed to authenticate the request."));
    }
    let Some(kind) = Kind::all().find(|it| Some(it.path()) == request.param("kind")) else {
        let repo = state.store.repo_by_id(id).ok_or_else(Reply::not_found)?;
        return Ok(Reply::value(200, &packages(repo)));
    };
    let number = |name| request.param(name).and_then(|it| it.parse::<Time>().ok()).unwrap_or(0);
    let owner = state.store.owner_by_id(id).ok_or_else(Reply::not_found)?;
    let rows = of_day(owner.lists.of(kind), "day", number("day")).into_iter();
    let rows = rows.skip(number("part") as usize).step_by(FILES_A_DAY);
    Ok(Reply::json(200, rows.map(|it| format!("{it}\n")).collect::<String>()))
}
