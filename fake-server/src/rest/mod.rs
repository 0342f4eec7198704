//! The REST API over the store: which path means what.

mod alerts;
mod apps;
mod commits;
mod inventory;
mod issues;
mod lists;
mod owners;
mod paging;
mod pulls;
mod render;
mod reports;
mod runs;
mod table;

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value, json};

use crate::access::{ORG_SCOPES, Viewer, not_accessible};
use crate::{
    Accounts, Caller, Config, Kind, Permission, Reply, Repo, Request, Resource, Scanner, State,
    Time, User, parse_time,
};
use paging::Page;
use render::Renderer;
pub use reports::SIGNATURE;

const API_VERSIONS: [&str; 2] = ["2022-11-28", "2026-03-10"];

/// How a path with a handler of its own begins, and the permission that it needs.
const GUARDED: [(&str, &str); 7] = [
    ("actions", "actions"),
    ("code-scanning", "security_events"),
    ("dependabot", "vulnerability_alerts"),
    ("deployments", "deployments"),
    ("issues", "issues"),
    ("secret-scanning", "secret_scanning_alerts"),
    ("traffic", "administration"),
];

/// A refusal is a reply too; `Err` only lets it leave early.
type Answer = Result<Reply, Reply>;

pub(crate) fn prefix(config: &Config) -> &'static str {
    if config.api_v3_prefix { "/api/v3" } else { "" }
}

#[derive(Debug)]
pub(crate) enum Route {
    /// Outside the API, on Enterprise Server.
    WebPage,
    /// Not REST, but it comes through the same door.
    Graphql,
    RateLimit,
    User,
    /// A signed link to a report on the repository or owner with this id.
    Download(u64),
    App(apps::Route),
    Owner(owners::Route),
    /// `rest` is the path below the repository, still encoded: empty, or from a slash on.
    Repo {
        locator: Locator,
        rest: String,
    },
    Unknown,
}

#[derive(Debug)]
pub(crate) enum Locator {
    Name(String),
    Id(u64),
}

impl Route {
    pub(crate) fn of(request: &Request, config: &Config) -> Self {
        let graphql_path = if config.api_v3_prefix { "/api/graphql" } else { "/graphql" };
        if request.method == "POST" && request.path() == graphql_path {
            return Self::Graphql;
        }
        let path = request.path().strip_prefix(prefix(config));
        let Some(path) = path.filter(|path| path.is_empty() || path.starts_with('/')) else {
            return Self::WebPage;
        };
        let segments: Vec<_> = path.split('/').skip(1).collect();
        if let Some(route) = apps::Route::of(&request.method, &segments) {
            return Self::App(route);
        }
        let repo = |locator, rest: &[&str]| Self::Repo {
            locator,
            rest: rest.iter().flat_map(|segment| ["/", segment]).collect(),
        };
        match &segments[..] {
            _ if request.method != "GET" => Self::Unknown,
            ["rate_limit"] => Self::RateLimit,
            ["user"] => Self::User,
            ["downloads", id] => id.parse().map_or(Self::Unknown, Self::Download),
            ["repos", owner, name, rest @ ..] => {
                repo(Locator::Name(format!("{owner}/{name}")), rest)
            }
            ["repositories", id, rest @ ..] => {
                id.parse().map_or(Self::Unknown, |id| repo(Locator::Id(id), rest))
            }
            _ => owners::Route::of(&segments).map_or(Self::Unknown, Self::Owner),
        }
    }

    pub(crate) fn resource(&self) -> Resource {
        if matches!(self, Self::Graphql) { Resource::Graphql } else { Resource::Core }
    }

    pub(crate) fn is_api(&self) -> bool {
        !matches!(self, Self::WebPage)
    }

    /// Whether it is served whatever the budget.
    pub(crate) fn is_free(&self) -> bool {
        matches!(self, Self::WebPage | Self::RateLimit | Self::App(_) | Self::Download(_))
    }

    /// The name of the repository that it is about.
    pub(crate) fn repo_name(&self, state: &State) -> Option<String> {
        match self {
            Self::Repo { locator: Locator::Name(name), .. } => Some(name.clone()),
            Self::Repo { locator: Locator::Id(id), .. } => {
                Some(state.store.repo_by_id(*id)?.full_name())
            }
            _ => None,
        }
    }

    /// Turns away what never reaches the API, whoever signed it.
    pub(crate) fn admit(&self, request: &Request) -> Result<(), Reply> {
        if !self.is_api() {
            return Err(Reply::html(200, "Sign in to GitHub &middot; GitHub Enterprise"));
        }
        if request.header("user-agent").is_none_or(str::is_empty) {
            let message = "Request forbidden by administrative rules. \
                           Please make sure your request has a User-Agent header.";
            return Err(Reply::html(403, message));
        }
        match api_version(request) {
            version if API_VERSIONS.contains(&version) => Ok(()),
            version => Err(Reply::error(
                400,
                &format!("The version '{version}' is not a supported version."),
            )),
        }
    }
}

/// One request, and what is needed to answer it.
struct Call<'a> {
    request: &'a Request,
    viewer: &'a Viewer,
    config: &'a Config,
    now: Time,
    /// The API's base URL.
    api: &'a str,
    /// This resource's URL by id, with no query.
    url: String,
}

impl Call<'_> {
    fn at(self, path: &str) -> Self {
        Self { url: format!("{}{path}", self.api), ..self }
    }

    fn login(&self) -> Result<&str, Reply> {
        match &self.viewer.caller {
            Caller::User(login) => Ok(login),
            Caller::Anonymous => Err(Reply::error(401, "Requires authentication")),
            _ => Err(Reply::error(403, not_accessible(&self.viewer.caller))),
        }
    }

    fn require_credential(&self) -> Result<(), Reply> {
        match &self.viewer.caller {
            Caller::Anonymous => Err(Reply::error(401, "Requires authentication")),
            _ => Ok(()),
        }
    }

    /// `name` is that of an App's permission. Every caller has those that no test can withhold.
    fn require(&self, accounts: &Accounts, name: &str) -> Result<(), Reply> {
        let caller = &self.viewer.caller;
        if Permission::NAMES.iter().any(|it| it.1 == name && accounts.lacks(caller, it.0)) {
            let refusal = Reply::error(403, not_accessible(caller));
            return Err(
                refusal.with_header("x-accepted-github-permissions", format!("{name}=read"))
            );
        }
        Ok(())
    }

    fn require_member(&self, accounts: &Accounts, permission: &str) -> Result<(), Reply> {
        self.require_credential()?;
        if self.viewer.lacks_scope(ORG_SCOPES) {
            return Err(Reply::error(
                403,
                "You need at least read:org scope to read this resource.",
            )
            .with_header("x-accepted-oauth-scopes", "admin:org, read:org, write:org"));
        }
        self.require(accounts, permission)
    }

    fn require_push_access(&self, repo: &Repo, refusal: &str) -> Result<(), Reply> {
        self.require_credential()?;
        if repo.settings.is_read_only { Err(Reply::error(403, refusal)) } else { Ok(()) }
    }

    /// The permission that a path under a repository or an owner needs.
    fn require_for(&self, accounts: &Accounts, path: &str) -> Result<(), Reply> {
        let guard = GUARDED.iter().find(|(start, _)| path.starts_with(start));
        guard.map_or(Ok(()), |(_, permission)| self.require(accounts, permission))
    }

    fn renderer<'a>(&'a self, repo: &'a Repo) -> Renderer<'a> {
        Renderer::new(self.api, repo, self.config.slim, has_legacy_fields(self.request))
    }

    /// None for all states.
    fn is_closed_param(&self) -> Result<Option<bool>, Reply> {
        match self.request.param("state").unwrap_or("open") {
            "open" => Ok(Some(false)),
            "closed" => Ok(Some(true)),
            "all" => Ok(None),
            _ => Err(Reply::invalid()),
        }
    }

    fn time_param(&self, name: &str) -> Result<Option<Time>, Reply> {
        self.request.param(name).map(|text| parse_time(text).ok_or_else(Reply::invalid)).transpose()
    }
}

pub(crate) fn answer(
    state: &mut State,
    route: &Route,
    request: &Request,
    viewer: &Viewer,
    origin: &str,
) -> Reply {
    let caller = &viewer.caller;
    let api = format!("{origin}{}", prefix(&state.config));
    let now = state.clock.now();
    let call = |config| Call { request, viewer, config, now, api: &api, url: String::new() };
    let answer = match route {
        Route::App(route) => apps::answer(state, route, caller, &api),
        // An App's JWT opens nothing but the App's own endpoints.
        _ if matches!(caller, Caller::App(_)) => Err(Reply::bad_credentials()),
        Route::RateLimit => rate_limit(state, request, caller),
        Route::Download(id) => reports::download(state, request, *id),
        Route::User => user(&call(&state.config)),
        Route::Owner(route) => {
            state.store.catch_up(now);
            owners::answer(state, route, call(&state.config))
        }
        Route::Repo { locator, rest } => repository(state, locator, rest, request, viewer, &api),
        Route::Unknown | Route::WebPage | Route::Graphql => Err(Reply::not_found()),
    };
    let (Ok(reply) | Err(reply)) = answer;
    reply.with_header("x-github-api-version-selected", api_version(request))
}

fn repository(
    state: &mut State,
    locator: &Locator,
    rest: &str,
    request: &Request,
    viewer: &Viewer,
    api: &str,
) -> Answer {
    let repo = match locator {
        Locator::Name(name) => state.store.get(name),
        Locator::Id(id) => state.store.repo_by_id(*id),
    };
    let repo = repo.filter(|repo| state.may_see(viewer, repo)).ok_or_else(Reply::not_found)?;
    let (id, url) = (repo.id, format!("{api}/repositories/{}{rest}", repo.id));
    if matches!(locator, Locator::Name(name) if !repo.is_named(name)) {
        let query = &request.target[request.path().len()..];
        return Ok(Reply::redirect(301, &format!("{url}{query}")));
    }

    let call = Call { request, viewer, config: &state.config, now: state.clock.now(), api, url };
    let rest = percent_decode_str(rest).decode_utf8_lossy();
    let Some(rest) = rest.strip_prefix('/') else {
        return Ok(render::reply(call.renderer(repo).repository()));
    };
    call.require_for(&state.accounts, rest)?;
    if let Some(list) = repo.recorded.get(rest) {
        let page = Page::uncapped(&call, &list.items)?;
        return Ok(match list.wrapper {
            Some(name) => page.wrapped(&call, name, list.items.len(), |it| render::verbatim(it)),
            None => page.reply(&call, |it| render::verbatim(it)),
        });
    }
    let is_emptied = repo.quirks.empty_lists.contains(rest);
    let under_issue = rest.strip_prefix("issues/").filter(|it| it.starts_with(char::is_numeric));
    let reply = match (Kind::served_at(rest, false), under_issue) {
        (Some(list), _) => table::of_repository(state, &call, repo, list),
        (_, Some(below)) => issues::answer(state, &call, repo, below),
        _ => below_repository(&call, state.store.by_id(id).ok_or_else(Reply::not_found)?, rest),
    }?;
    Ok(if is_emptied { emptied(reply) } else { reply })
}

/// The same answer with no rows, wrapped or not, and no further page.
fn emptied(reply: Reply) -> Reply {
    let empty = |value: Value| if value.is_array() { json!([]) } else { json!(0) };
    let body = match serde_json::from_slice(&reply.body) {
        Ok(Value::Object(members)) if members.values().any(Value::is_array) => {
            members.into_iter().map(|(name, value)| (name, empty(value))).collect()
        }
        Ok(Value::Object(_)) => json!({}),
        _ => json!([]),
    };
    Reply::value(200, &body)
}

fn below_repository(call: &Call, repo: &mut Repo, path: &str) -> Answer {
    match path.split_once('/').map_or((path, None), |(first, rest)| (first, Some(rest))) {
        ("issues", None) => lists::issues(call, repo),
        ("issues", Some("comments")) => lists::comments(call, repo),
        ("issues", Some("events")) => lists::events(call, repo),
        ("pulls", _) if !repo.settings.has_pull_requests => Err(Reply::not_found()),
        ("pulls", None) => lists::pulls(call, repo),
        ("pulls", Some("comments")) => lists::review_comments(call, repo),
        ("pulls", Some(below)) => pulls::children(call, repo, below),
        ("releases", None) => lists::releases(call, repo),
        ("releases", Some(id)) => {
            let release =
                id.parse().ok().and_then(|id| repo.release(id)).ok_or_else(Reply::not_found)?;
            Ok(render::reply(call.renderer(repo).release(release)))
        }
        ("deployments", None) => lists::deployments(call, repo),
        ("actions", Some(below)) => runs::answer(call, repo, below),
        ("commits", None) => commits::list(call, repo),
        ("commits", Some(revision)) if !revision.is_empty() => commits::one(call, repo, revision),
        ("compare", Some(range)) => commits::compare(call, repo, range),
        ("dependency-graph", Some(below)) => reports::sbom(call, repo, below),
        ("languages", None) => inventory::languages(repo),
        ("traffic", Some(it @ "views")) => {
            inventory::traffic(call, repo, it, &repo.inventory.views)
        }
        ("traffic", Some(it @ "clones")) => {
            inventory::traffic(call, repo, it, &repo.inventory.clones)
        }
        ("dependabot", Some("alerts")) => alerts::list(call, repo, Scanner::Dependabot),
        ("code-scanning", Some("alerts")) => alerts::list(call, repo, Scanner::Code),
        ("secret-scanning", Some("alerts")) => alerts::list(call, repo, Scanner::Secrets),
        _ => Err(Reply::not_found()),
    }
}

fn rate_limit(state: &State, request: &Request, caller: &Caller) -> Answer {
    let mut resources = Map::new();
    for resource in Resource::ALL {
        let usage = state
            .usage(caller, resource)
            .ok_or_else(|| Reply::error(404, "Rate limiting is not enabled."))?;
        resources.insert(resource.name().into(), usage.to_json());
    }
    let mut body = json!({ "resources": resources });
    if has_legacy_fields(request) {
        body["rate"] = body["resources"]["core"].clone();
    }
    Ok(Reply::value(200, &body))
}

fn user(call: &Call) -> Answer {
    Ok(render::reply(render::user(call.api, &User::named(call.login()?), false)))
}

fn api_version(request: &Request) -> &str {
    request.header("x-github-api-version").unwrap_or(API_VERSIONS[0])
}

/// Whether to serve the fields that the second version removed.
fn has_legacy_fields(request: &Request) -> bool {
    api_version(request) == API_VERSIONS[0]
}
