//! From a read spec to an entity and its options.

use std::ops::Bound;

use pz_github_core::{Client, Entity, Error, ErrorKind, Kind, ReadOptions, parse_time};
use pz_plugin_abi::{self as abi, ErrorCode, ReadSpec};
use serde::Deserialize;
use serde_json::Value;

use crate::translate;

/// The read options that only a spec has, with their descriptions.
pub(crate) const OWN_OPTIONS: [(&str, &str); 2] = [
    (
        "entity",
        "`owner/repo/kind`, `owner/*/kind` for all of an owner's repositories, or `owner/-/kind` for \
         the owner itself. By default, the read's own name.",
    ),
    ("cursor_type", "For pz, which needs it for a window: `timestamp`."),
];

/// An error has every problem of the spec.
pub(crate) fn resolve(spec: &ReadSpec, client: &Client) -> abi::Result<(Entity, ReadOptions)> {
    let mut problems = Vec::new();
    let entity = entity(spec).map_err(|problem| problems.push(problem)).ok();
    let options = options(spec, entity.as_ref().map(Entity::kind), &mut problems);
    let token = spec.prior_token.as_deref().filter(|text| !text.trim().is_empty());
    let checkpoint: Result<_, Error> = token.map(str::parse).transpose();
    let options = options.resume(checkpoint.clone().unwrap_or_default());
    if spec.prior_token.is_some()
        && options.feed != Some(true)
        && !matches!(checkpoint, Ok(Some(_)))
    {
        problems.push("a prior token needs 'feed: true'".to_owned());
    }
    let Some(entity) = entity else {
        return Err(invalid(spec, client, [problems, options.problems()].concat()));
    };
    match client.schema(&entity, &options).and(checkpoint) {
        Err(error) if error.kind == ErrorKind::InvalidConfig => problems.extend(error.causes),
        Err(mut error) if problems.is_empty() => {
            error.context = format!("reading {entity}");
            return Err(translate::error(error));
        }
        _ => {}
    }
    if problems.is_empty() { Ok((entity, options)) } else { Err(invalid(spec, client, problems)) }
}

fn entity(spec: &ReadSpec) -> Result<Entity, String> {
    let text = match spec.options.get("entity") {
        None | Some(Value::Null) => &spec.name,
        Some(value) => value.as_str().ok_or("'entity' must be text; put it in quotes")?,
    };
    text.trim_start_matches('\u{feff}').parse().map_err(|error| {
        format!(
            "'entity' value '{:.200}' is not a valid GitHub entity reference (expected \
             '{{owner}}/{{repo}}/{{kind}}' where kind is one of: {}): {error}",
            text.escape_debug().to_string(),
            Vec::from_iter(Kind::all().map(Kind::name)).join(", ")
        )
    })
}

fn options(spec: &ReadSpec, kind: Option<&Kind>, problems: &mut Vec<String>) -> ReadOptions {
    let partition = spec.partition.as_ref().map(Deserialize::deserialize).transpose();
    problems
        .extend(partition.is_err().then(|| "the partition is not one that 'plan' made".to_owned()));
    let mut options = (ReadOptions::new().label(&spec.name).limit(spec.limit))
        .select(spec.columns.iter().flatten())
        .batch_size(spec.batch_rows, spec.batch_bytes)
        .partition(partition.unwrap_or_default());
    for (name, value) in &spec.options {
        if OWN_OPTIONS.iter().all(|(own, _)| own != name) {
            options.set(name, value.clone());
        }
    }
    options.cursor = spec.cursor.clone().or(options.cursor.take());
    if spec.lower_bound.is_none() && spec.upper_bound.is_none() {
        return options;
    }
    // The host trims rows to bounds that are no times.
    let cursor = kind.zip(options.cursor.as_ref()).and_then(|(kind, name)| {
        kind.columns().find(|it| it.name.eq_ignore_ascii_case(name) && it.data_type == "timestamp")
    });
    let [lower, upper] = [&spec.lower_bound, &spec.upper_bound].map(|text| {
        let (text, name) = (text.as_deref()?, cursor.as_ref()?.name);
        let value = text.escape_debug().to_string();
        let problem =
            format!("watermark value '{value:.200}' is not a valid timestamp for cursor '{name}'");
        problems.extend(parse_time(text).is_none().then_some(problem));
        parse_time(text)
    });
    let bound = if spec.lower_inclusive { Bound::Included } else { Bound::Excluded };
    options.between(lower.map_or(Bound::Unbounded, bound), upper)
}

fn invalid(spec: &ReadSpec, client: &Client, problems: Vec<String>) -> abi::Error {
    let name = spec.name.escape_debug().to_string();
    let line = |problem: String| {
        let problem = problem.replace("; known: per_page", "; known: entity, per_page");
        client.redact(&format!("dataset '{name:.200}': {problem}"))
    };
    let lines: Vec<_> = problems.into_iter().map(line).collect();
    abi::Error::new(ErrorCode::InvalidConfig, format!("github: {}", lines.join("; ")))
}
