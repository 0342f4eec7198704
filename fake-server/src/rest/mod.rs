//! The REST API over the store: which path means what.

mod apps;
mod commits;
mod lists;
mod paging;
mod render;
mod runs;

use percent_encoding::percent_decode_str;
use serde_json::{Map, json};

use crate::{Caller, Config, Kind, Reply, Repo, Request, Resource, State, Time, User, parse_time};
use render::Renderer;

const API_VERSIONS: [&str; 2] = ["2022-11-28", "2026-03-10"];

/// A refusal is a reply too; `Err` only lets it leave early.
type Answer = Result<Reply, Reply>;

pub(crate) fn prefix(config: &Config) -> &'static str {
    if config.api_v3_prefix { "/api/v3" } else { "" }
}

#[derive(Debug)]
pub(crate) enum Route {
    /// Outside the API, on Enterprise Server.
    WebPage,
    RateLimit,
    User,
    App(apps::Route),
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
            ["repos", owner, name, rest @ ..] => {
                repo(Locator::Name(format!("{owner}/{name}")), rest)
            }
            ["repositories", id, rest @ ..] => {
                id.parse().map_or(Self::Unknown, |id| repo(Locator::Id(id), rest))
            }
            _ => Self::Unknown,
        }
    }

    pub(crate) fn is_api(&self) -> bool {
        !matches!(self, Self::WebPage)
    }

    /// Whether it is served whatever the budget.
    pub(crate) fn is_free(&self) -> bool {
        matches!(self, Self::WebPage | Self::RateLimit | Self::App(_))
    }

    /// The lower-case name of the repository that it is about.
    pub(crate) fn repo_name(&self, state: &State) -> Option<String> {
        let name = match self {
            Self::Repo { locator: Locator::Name(name), .. } => name.clone(),
            Self::Repo { locator: Locator::Id(id), .. } => {
                state.store.repos().find(|it| it.id == *id)?.full_name()
            }
            _ => return None,
        };
        Some(name.to_lowercase())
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
    caller: &'a Caller,
    config: &'a Config,
    now: Time,
    /// The API's base URL.
    api: &'a str,
    /// This resource's URL by repository id, with no query.
    url: String,
}

impl Call<'_> {
    fn renderer<'a>(&'a self, repo: &'a Repo) -> Renderer<'a> {
        Renderer::new(self.api, repo, self.config.slim, has_legacy_fields(self.request))
    }

    fn time_param(&self, name: &str) -> Result<Option<Time>, Reply> {
        self.request.param(name).map(|text| parse_time(text).ok_or_else(Reply::invalid)).transpose()
    }
}

pub(crate) fn answer(
    state: &mut State,
    route: &Route,
    request: &Request,
    caller: &Caller,
    origin: &str,
) -> Reply {
    let api = format!("{origin}{}", prefix(&state.config));
    let answer = match route {
        Route::App(route) => apps::answer(state, route, caller, &api),
        // An App's JWT opens nothing but the App's own endpoints.
        _ if matches!(caller, Caller::App(_)) => Err(Reply::bad_credentials()),
        Route::RateLimit => rate_limit(state, request, caller),
        Route::User => user(caller, &api),
        Route::Repo { locator, rest } => repository(state, locator, rest, request, caller, &api),
        Route::Unknown | Route::WebPage => Err(Reply::not_found()),
    };
    let (Ok(reply) | Err(reply)) = answer;
    reply.with_header("x-github-api-version-selected", api_version(request))
}

fn repository(
    state: &mut State,
    locator: &Locator,
    rest: &str,
    request: &Request,
    caller: &Caller,
    api: &str,
) -> Answer {
    let repo = match locator {
        Locator::Name(name) => state.store.get_mut(name),
        Locator::Id(id) => state.store.by_id(*id),
    };
    let may_see = |repo: &Repo| match caller {
        _ if !repo.private => true,
        Caller::User(_) => true,
        Caller::Installation(id) => state
            .accounts
            .installations
            .get(id)
            .is_some_and(|it| it.account.eq_ignore_ascii_case(&repo.owner)),
        Caller::Anonymous | Caller::App(_) => false,
    };
    let repo = repo.filter(|repo| may_see(repo)).ok_or_else(Reply::not_found)?;
    let url = format!("{api}/repositories/{}{rest}", repo.id);
    if matches!(locator, Locator::Name(name) if !repo.is_named(name)) {
        let query = &request.target[request.path().len()..];
        return Ok(Reply::redirect(301, &format!("{url}{query}")));
    }

    let call = Call { request, caller, config: &state.config, now: state.clock.now(), api, url };
    let rest = percent_decode_str(rest).decode_utf8_lossy();
    let Some(rest) = rest.strip_prefix('/') else {
        return Ok(render::reply(call.renderer(repo).repository()));
    };
    match (Kind::ALL.into_iter().find(|kind| kind.path() == rest), rest.split_once('/')) {
        (Some(Kind::Issues), _) => lists::issues(&call, repo),
        (Some(Kind::Pulls), _) => lists::pulls(&call, repo),
        (Some(Kind::Comments), _) => lists::comments(&call, repo),
        (Some(Kind::Releases), _) => lists::releases(&call, repo),
        (Some(Kind::Runs), _) => runs::list(&call, repo),
        (Some(Kind::Commits), _) => commits::list(&call, repo),
        (None, Some(("commits", revision))) if !revision.is_empty() => {
            commits::one(&call, repo, revision)
        }
        (None, Some(("compare", range))) => commits::compare(&call, repo, range),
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

fn user(caller: &Caller, api: &str) -> Answer {
    match caller {
        Caller::User(login) => Ok(render::reply(render::user(api, &User::named(login), false))),
        Caller::Anonymous => Err(Reply::error(401, "Requires authentication")),
        _ => Err(Reply::error(403, "Resource not accessible by integration")),
    }
}

fn api_version(request: &Request) -> &str {
    request.header("x-github-api-version").unwrap_or(API_VERSIONS[0])
}

/// Whether to serve the fields that the second version removed.
fn has_legacy_fields(request: &Request) -> bool {
    api_version(request) == API_VERSIONS[0]
}
