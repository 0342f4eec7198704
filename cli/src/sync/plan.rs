//! What to read, settled and checked before the folder is touched.

use std::collections::BTreeSet;

use anyhow::Result;
use arrow_schema::SchemaRef;
use pz_plugin_abi::{ErrorCode, KindInfo, ReadSpec};
use url::Url;

use super::alarm::with_alarm;
use super::schedule::Clock;
use crate::args::SyncArgs;
use crate::catalog::{Catalog, is_of_owner, takes};
use crate::exit::usage;
use crate::folder::Recipe;
use crate::settings::Settings;
use crate::source::{Source, refusal, switched_off};
use crate::target::Target;
use crate::terminal::say;

/// What review and delivery metrics need.
const DEFAULT_KINDS: [&str; 14] = [
    "-/repos",
    "issues",
    "issues/comments",
    "issues/timeline",
    "pulls",
    "pulls/stats",
    "pulls/reviews",
    "pulls/comments",
    "pulls/conversation",
    "pulls/commits",
    "pulls/timeline",
    "releases",
    "deployments",
    "deployments/statuses",
];
/// The folder's promises rest on these.
const RESERVED_OPTIONS: [&str; 5] = ["entity", "feed", "columns", "cursor", "cursor_type"];

pub(super) struct Plan<'a> {
    pub(super) kinds: Vec<KindPlan<'a>>,
}

pub(super) struct KindPlan<'a> {
    pub(super) kind: &'a KindInfo,
    /// The columns that a new folder would get.
    pub(super) schema: SchemaRef,
    pub(super) reads: Vec<Read>,
}

pub(super) struct Read {
    pub(super) target: Target,
    pub(super) spec: ReadSpec,
}

/// The last sync's arguments, changed by this one's.
pub(super) fn recipe(
    catalog: &Catalog,
    last: Option<Recipe>,
    given: &Settings,
    args: &SyncArgs,
) -> Result<Recipe> {
    let (folder, former_server) = (args.to.display(), last.as_ref().map(|it| server(&it.options)));
    let mut recipe = last.unwrap_or_default();
    recipe.options.overlay(given);
    if let Some(former) = former_server.filter(|former| *former != server(&recipe.options)) {
        return Err(usage!(
            "{folder} holds data from {former}; sync another server to another folder"
        ));
    }
    if !args.targets.is_empty() {
        let parse = |typed: &String| Ok(Target::parse(typed, &recipe.options)?.to_string());
        recipe.targets =
            Vec::from_iter(args.targets.iter().map(parse).collect::<Result<BTreeSet<_>>>()?);
    }
    if recipe.targets.is_empty() {
        return Err(usage!("{folder} has no sync to repeat; name a target, such as owner/repo"));
    }
    if !args.kinds.is_empty() {
        recipe.kinds = catalog.kinds_named(&args.kinds)?.iter().map(|it| it.name.clone()).collect();
    }
    Ok(recipe)
}

/// Ids mean nothing on another server.
fn server(settings: &Settings) -> String {
    let url = settings.connection.get("url").and_then(|url| Url::parse(url.trim()).ok());
    let port = url.and_then(|url| url.port()).map(|port| format!(":{port}"));
    settings.site() + &port.unwrap_or_default()
}

impl<'a> Plan<'a> {
    pub(super) fn new(
        catalog: &'a Catalog,
        source: &Source,
        recipe: &Recipe,
        given: &Settings,
    ) -> Result<Self> {
        let targets = recipe.targets.iter().map(|it| Target::parse(it, &recipe.options));
        let targets = targets.collect::<Result<Vec<_>>>()?;
        let mut kinds = Vec::new();
        for kind in chosen_kinds(catalog, source, recipe)? {
            // By default, one repository is no reason to list thousands of its owner's.
            let is_wanted = |target: &&Target| {
                !(recipe.kinds.is_empty() && is_of_owner(kind) && target.is_one_repository())
            };
            let scopes = targets.iter().filter(is_wanted).filter_map(|it| it.scope_of(kind));
            let scopes: BTreeSet<_> = scopes.collect();
            let read =
                |target| Read { spec: recipe.options.shared_spec(catalog, &target, kind), target };
            kinds.extend(KindPlan::new(source, kind, scopes.into_iter().map(read).collect())?);
        }
        if kinds.is_empty() {
            return Err(usage!(
                "none of these kinds belongs to an owner; name owner/repo or 'owner/*'"
            ));
        }
        let reads = kinds.iter().flat_map(|plan| plan.reads.iter().map(|it| (plan.kind, &it.spec)));
        given.refuse_unused(&reads.collect::<Vec<_>>())?;
        Ok(Self { kinds })
    }

    /// Makes a mistyped name one error, and keeps it out of the folder's recipe.
    pub(super) fn try_new_targets(
        &self,
        source: &Source,
        last: Option<&Recipe>,
        clock: &Clock,
    ) -> Result<()> {
        let of_repositories = self.kinds.iter().filter(|plan| !is_of_owner(plan.kind));
        let reads: Vec<_> = of_repositories.flat_map(|plan| &plan.reads).collect();
        let is_new = |it: &&Target| last.is_none_or(|last| !last.targets.contains(&it.to_string()));
        for target in reads.iter().map(|read| &read.target).filter(is_new).collect::<BTreeSet<_>>()
        {
            let refusal = |read: &&Read| {
                let mut spec = read.spec.clone();
                spec.limit = Some(1);
                let reader = source.open(&spec).ok()?;
                let error = with_alarm(&reader, clock.left(), || reader.next_batch()).err()?;
                let is_final = matches!(error.code, ErrorCode::NotFound | ErrorCode::Unauthorized)
                    && switched_off(&reader).is_none();
                (is_final || source.is_interrupted()).then_some(error)
            };
            let refusals = reads.iter().filter(|read| read.target == *target).map(refusal);
            if let Some([first, ..]) = refusals.collect::<Option<Vec<_>>>().as_deref() {
                return Err(source.explain(first));
            }
        }
        Ok(())
    }
}

fn chosen_kinds<'a>(
    catalog: &'a Catalog,
    source: &Source,
    recipe: &Recipe,
) -> Result<Vec<&'a KindInfo>> {
    if !recipe.kinds.is_empty() {
        return catalog.kinds_named(&recipe.kinds);
    }
    let mut kinds = catalog.kinds_named(&DEFAULT_KINDS)?;
    let skipped = kinds.extract_if(.., |kind| source.lacks_credential_for(kind));
    let skipped = skipped.map(|kind| kind.name.as_str()).collect::<Vec<_>>().join(", ");
    if !skipped.is_empty() {
        say(format_args!(
            "note: skipping {skipped}, which need a credential; {}",
            source.how_to_sign_in()
        ));
    }
    Ok(kinds)
}

impl<'a> KindPlan<'a> {
    fn new(source: &Source, kind: &'a KindInfo, mut reads: Vec<Read>) -> Result<Option<Self>> {
        for Read { spec, .. } in &mut reads {
            if let Some(name) = RESERVED_OPTIONS.iter().find(|it| spec.options.contains_key(**it)) {
                return Err(usage!("sync sets '{name}' itself; leave it out"));
            }
            if takes(kind, "feed") {
                spec.options.insert("feed".to_owned(), true.into());
            }
            // The summary and the exit status tell of what is unreadable.
            spec.options.insert("skip_unreadable".to_owned(), true.into());
            source.vet(kind, spec)?;
        }
        let Some(Read { target, spec }) = reads.first() else { return Ok(None) };
        // A wildcard's rows start with their repository, whatever the kind.
        let extra =
            spec.options.get("extra_columns").and_then(|it| it.as_str()).unwrap_or_default();
        let widest = ReadSpec::named(target.widened().entity(kind))
            .option("extra_columns", format!("all,{extra}"));
        let schema = source.connection.schema(&widest).map_err(refusal)?;
        Ok(Some(Self { kind, schema, reads }))
    }
}
