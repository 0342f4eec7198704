//! Requests and replies, apart from the sockets that carry them.

use http::{HeaderMap, Uri};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// The path and query, as sent.
    pub target: String,
    pub headers: HeaderMap,
    /// The body, if it is a GraphQL request.
    pub graphql: Option<GraphqlRequest>,
    params: Vec<(String, String)>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GraphqlRequest {
    pub query: String,
    #[serde(default)]
    pub variables: Value,
    pub operation_name: Option<String>,
}

impl Request {
    pub(crate) fn new(method: &str, uri: &Uri, headers: HeaderMap, body: &[u8]) -> Self {
        let query = uri.query().unwrap_or_default().as_bytes();
        Self {
            method: method.into(),
            target: uri.path_and_query().map_or("/", |target| target.as_str()).into(),
            headers,
            graphql: serde_json::from_slice(body).ok(),
            params: url::form_urlencoded::parse(query).into_owned().collect(),
        }
    }

    pub fn path(&self) -> &str {
        self.target.split_once('?').map_or(&self.target, |(path, _)| path)
    }

    /// A decoded query parameter. Of several with one name, the last counts.
    pub fn param(&self, name: &str) -> Option<&str> {
        self.params().filter(|(key, _)| *key == name).map(|(_, value)| value).last()
    }

    pub fn params(&self) -> impl Iterator<Item = (&str, &str)> {
        self.params.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The page size that is served: 30 unless asked, and 100 at most.
    pub fn per_page(&self) -> usize {
        self.positive("per_page").unwrap_or(30).min(100)
    }

    pub fn page(&self) -> usize {
        self.positive("page").unwrap_or(1).min(u32::MAX as usize)
    }

    fn positive(&self, name: &str) -> Option<usize> {
        self.param(name)?.parse().ok().filter(|number| *number > 0)
    }
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn empty(status: u16) -> Self {
        Self { status, headers: Vec::new(), body: Vec::new() }
    }

    /// The body is sent as given, valid or not.
    pub fn json(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..Self::empty(status) }
            .with_header("content-type", "application/json; charset=utf-8")
    }

    /// A web page with this title.
    pub fn html(status: u16, title: &str) -> Self {
        let page = format!(
            "<!DOCTYPE html>\n<html><head><title>{title}</title></head><body><h1>{title}</h1></body></html>\n"
        );
        Self { body: page.into(), ..Self::empty(status) }
            .with_header("content-type", "text/html; charset=utf-8")
    }

    /// GitHub's usual error body.
    pub fn error(status: u16, message: &str) -> Self {
        let body = json!({
            "message": message,
            "documentation_url": "https://docs.github.com/rest",
            "status": status.to_string(),
        });
        Self::value(status, &body)
    }

    /// Sets a header, in place of any with that name.
    pub fn with_header(mut self, name: &str, value: impl ToString) -> Self {
        self.headers.retain(|(other, _)| !other.eq_ignore_ascii_case(name));
        self.headers.push((name.into(), value.to_string()));
        self
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let (_, value) = self.headers.iter().find(|(other, _)| other.eq_ignore_ascii_case(name))?;
        Some(value)
    }

    pub(crate) fn with_default_header(self, name: &str, value: impl ToString) -> Self {
        if self.header(name).is_some() { self } else { self.with_header(name, value) }
    }

    pub(crate) fn value(status: u16, body: &Value) -> Self {
        Self::json(status, body.to_string())
    }

    pub(crate) fn not_found() -> Self {
        Self::error(404, "Not Found")
    }

    pub(crate) fn invalid() -> Self {
        Self::error(422, "Validation Failed")
    }

    pub(crate) fn issues_disabled() -> Self {
        Self::error(410, "Issues are disabled for this repo")
    }

    pub(crate) fn bad_credentials() -> Self {
        Self::error(401, "Bad credentials")
    }

    pub(crate) fn redirect(status: u16, url: &str) -> Self {
        let message = if status == 301 { "Moved Permanently" } else { "Moved Temporarily" };
        Self::value(status, &json!({ "message": message, "url": url })).with_header("location", url)
    }
}
