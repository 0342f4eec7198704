//! A plain client that follows no redirect and takes no status for an error.

use std::time::Duration;

use fake_github::{Clock, Config, FIXTURE_START, Kind, Server, TOKEN, Time};
use serde_json::{Value, json};

pub(crate) const NOW: Time = FIXTURE_START;
pub(crate) const REPO: &str = "acme/app";

/// A server on a manual clock, with `rows` rows of each of `kinds` in [`REPO`], all from one second.
pub(crate) fn server_with(kinds: &[Kind], rows: usize) -> Server {
    start(Config::default(), kinds, rows)
}

pub(crate) fn start(config: Config, kinds: &[Kind], rows: usize) -> Server {
    let server = Server::start(Config { clock: Clock::manual(NOW), ..config }).unwrap();
    let mut state = server.state();
    let mut repo = state.create_repo(REPO);
    kinds.iter().for_each(|kind| (0..rows).for_each(|_| repo.add(*kind)));
    drop(state);
    server
}

#[derive(Debug)]
pub(crate) struct Response {
    pub status: u16,
    pub headers: http::HeaderMap,
    pub body: Vec<u8>,
}

impl Response {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    pub(crate) fn message(&self) -> String {
        self.json()["message"].as_str().unwrap().into()
    }

    pub(crate) fn rows(&self) -> Vec<Value> {
        assert_eq!(self.status, 200, "{}", String::from_utf8_lossy(&self.body));
        let json = self.json();
        json.get("workflow_runs")
            .or(json.get("commits"))
            .unwrap_or(&json)
            .as_array()
            .unwrap()
            .clone()
    }

    pub(crate) fn column(&self, name: &str) -> Value {
        self.rows().iter().map(|row| row[name].clone()).collect()
    }

    /// The `data` of a query that must have had no error.
    #[track_caller]
    pub(crate) fn data(&self) -> Value {
        let mut json = self.json();
        assert_eq!((self.status, &json["errors"]), (200, &Value::Null));
        json["data"].take()
    }

    /// The first of a query's errors.
    pub(crate) fn error(&self) -> Value {
        assert_eq!(self.status, 200);
        self.json()["errors"][0].take()
    }

    pub(crate) fn link(&self, relation: &str) -> Option<String> {
        let suffix = format!(">; rel=\"{relation}\"");
        self.header("link")?
            .split(", ")
            .find_map(|link| Some(link.strip_suffix(&suffix)?[1..].into()))
    }
}

pub(crate) fn try_send(
    method: &str,
    url: &str,
    headers: &[(&str, &str)],
) -> Result<Response, ureq::Error> {
    try_send_body(method, url, headers, "")
}

fn try_send_body(
    method: &str,
    url: &str,
    headers: &[(&str, &str)],
    body: &str,
) -> Result<Response, ureq::Error> {
    let config = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .proxy(None)
        .timeout_global(Some(Duration::from_secs(30)));
    let request = http::Request::builder().method(method).uri(url);
    let request =
        headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    let (head, mut body) = config.build().new_agent().run(request.body(body)?)?.into_parts();
    Ok(Response { status: head.status.as_u16(), headers: head.headers, body: body.read_to_vec()? })
}

pub(crate) fn send(url: &str, headers: &[(&str, &str)]) -> Response {
    try_send("GET", url, headers).unwrap()
}

pub(crate) fn get_as(token: &str, url: &str) -> Response {
    send(url, &[("authorization", &format!("Bearer {token}"))])
}

pub(crate) fn get(url: &str) -> Response {
    get_as(TOKEN, url)
}

pub(crate) fn url(server: &Server, list: &str) -> String {
    format!("{}/repos/{REPO}/{list}", server.url())
}

pub(crate) fn list(server: &Server, list: &str) -> Response {
    get(&url(server, list))
}

pub(crate) fn at(server: &Server, path: &str) -> Response {
    get(&format!("{}{path}", server.url()))
}

/// Every row, along the `next` links.
pub(crate) fn walk(url: &str) -> Vec<Value> {
    std::iter::successors(Some(get(url)), |page| page.link("next").map(|next| get(&next)))
        .flat_map(|page| page.rows())
        .collect()
}

pub(crate) fn walk_kind(base: &str, repo: &str, kind: Kind) -> Vec<Value> {
    walk(&format!("{base}/repos/{repo}/{}?state=all&per_page=7", kind.path()))
}

pub(crate) fn try_query(
    server: &Server,
    token: Option<&str>,
    text: &str,
    variables: Value,
) -> Result<Response, ureq::Error> {
    let url = format!("{}/graphql", server.url().trim_end_matches("/v3"));
    let authorization = token.map(|token| format!("Bearer {token}"));
    let headers = Vec::from_iter(authorization.as_deref().map(|value| ("authorization", value)));
    let body = json!({ "query": text, "variables": variables });
    try_send_body("POST", &url, &headers, &body.to_string())
}

pub(crate) fn query_with(server: &Server, text: &str, variables: Value) -> Response {
    try_query(server, Some(TOKEN), text, variables).unwrap()
}

pub(crate) fn query(server: &Server, text: &str) -> Response {
    query_with(server, text, Value::Null)
}

/// A query for `selection` on each of these nodes.
pub(crate) fn nodes(server: &Server, ids: Value, selection: &str) -> Response {
    let text = format!("query($ids: [ID!]!) {{ nodes(ids: $ids) {{ {selection} }} }}");
    query_with(server, &text, json!({ "ids": ids }))
}

/// The type of a node, or that of the error in its place.
pub(crate) fn resolve(server: &Server, id: &Value) -> Value {
    let response = nodes(server, json!([id]), "__typename");
    match response.json()["data"]["nodes"][0]["__typename"].take() {
        Value::Null => response.error()["type"].take(),
        name => name,
    }
}

/// The `totalCount` of a connection of [`REPO`], given with its arguments.
pub(crate) fn count(server: &Server, connection: &str) -> Value {
    let text = on_repo(&format!("it: {connection} {{ totalCount }}"));
    query(server, &text).data()["repository"]["it"]["totalCount"].take()
}

/// A query for `selection` on [`REPO`].
pub(crate) fn on_repo(selection: &str) -> String {
    format!(r#"{{ repository(owner: "acme", name: "app") {{ {selection} }} }}"#)
}

/// What `pointer` leads to in each item of an array.
pub(crate) fn each(items: &Value, pointer: &str) -> Value {
    let items = items.as_array().unwrap().iter();
    items.map(|item| item.pointer(pointer).cloned().unwrap_or_default()).collect()
}
