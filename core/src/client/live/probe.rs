//! Single requests about the repository, and the list that most trials start from.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::sync::Arc;

use futures_util::FutureExt;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use url::Url;

use crate::error::{Cause, QueryFault};
use crate::github::{Answer, Request, Response, Session};
use crate::time::Time;
use crate::{Client, Error, Target};

/// The rest of the budget is for the other trials and the kinds.
const MAX_PAGES: usize = 20;
pub(super) const BY_UPDATE: &str = "state=all&per_page=100&sort=updated&direction=desc";

pub(super) struct Probe {
    client: Client,
    session: Arc<Session>,
    listing: OnceCell<Result<Listing, Error>>,
}

/// An issue, a pull request or a comment, as REST lists it.
#[derive(Deserialize)]
pub(super) struct Entry {
    pub(super) node_id: String,
    pub(super) number: Option<u64>,
    pub(super) issue_url: Option<String>,
    pub(super) pull_request: Option<IgnoredAny>,
    created_at: Value,
    updated_at: Value,
}

/// The issues and pull requests that changed last, the newest first.
pub(super) struct Listing {
    pub(super) began: Time,
    pub(super) entries: Vec<Entry>,
    pub(super) is_whole: bool,
}

impl Entry {
    pub(super) fn created(&self) -> Option<Time> {
        time(&self.created_at)
    }

    pub(super) fn updated(&self) -> Option<Time> {
        time(&self.updated_at)
    }
}

impl Probe {
    pub(super) fn new(client: &Client, target: &Target) -> Self {
        let session = Arc::new(client.session(String::new(), target));
        Self { client: client.clone(), session, listing: OnceCell::new() }
    }

    /// Under the repository.
    pub(super) fn url(&self, path: &str, query: &str) -> Url {
        let config = &self.session.config;
        let repository = ["repos", &config.owner, config.repository.as_deref().unwrap_or_default()];
        let mut url = self.session.api().join(repository.into_iter().chain(path.split('/')));
        url.set_query(Some(query));
        url
    }

    pub(super) fn send<T: Send + 'static>(
        &self,
        request: Request,
        decode: fn(Response, &Session) -> Result<T, Cause>,
    ) -> Result<T, Error> {
        self.client.block_on(self.session.clone(), move |session| {
            session.send(move |_| request.clone(), move |it, _| decode(it, session)).boxed()
        })
    }

    /// With the address of the next page.
    pub(super) fn page(&self, url: Url) -> Result<(Vec<Entry>, Option<Url>), Error> {
        self.send(Request::get(url), |it, session| {
            Ok((it.json()?, it.link(session.api(), "next")?))
        })
    }

    pub(super) fn listing(&self) -> Result<&Listing, Error> {
        let list = || {
            let (began, mut next) = (self.session.now(), Some(self.url("issues", BY_UPDATE)));
            let (mut entries, mut seen) = (Vec::new(), HashSet::new());
            for _ in 0..MAX_PAGES {
                let Some(url) = next.take() else { break };
                let page;
                (page, next) = self.page(url)?;
                entries.extend(page.into_iter().filter(|it| seen.insert(it.node_id.clone())));
            }
            Ok(Listing { began, entries, is_whole: next.is_none() })
        };
        self.listing.get_or_init(list).as_ref().map_err(Error::clone)
    }

    /// The fields of the repository, with `cost` beside them.
    pub(super) fn repository(&self, fields: &str) -> Result<Value, Error> {
        let config = &self.session.config;
        let query = format!(
            "query($owner:String!,$name:String!){{repository(owner:$owner,name:$name){{{fields}}} \
             rateLimit{{cost}}}}"
        );
        let mut data =
            self.query(&query, &json!({"owner": config.owner, "name": config.repository}))?;
        let Value::Object(mut repository) = data["repository"].take() else {
            let message = "the repository is gone".to_owned();
            return Err(self
                .session
                .report(&Cause::Query { fault: QueryFault::NotFound, message }));
        };
        repository.insert("cost".to_owned(), data["rateLimit"]["cost"].clone());
        Ok(repository.into())
    }

    /// One for each id, null if it is not found.
    pub(super) fn nodes(&self, ids: &[&str], fields: &str) -> Result<Vec<Value>, Error> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let query = format!("query($ids:[ID!]!){{nodes(ids:$ids){{{fields}}}}}");
        Ok(nodes(&self.query(&query, &json!({"ids": ids}))?).to_vec())
    }

    /// Any error but a node that is not found fails it.
    fn query(&self, query: &str, variables: &Value) -> Result<Value, Error> {
        self.send(Request::graphql(self.session.api(), query, variables), |response, session| {
            let answer = Answer::of(&response, session, false)?;
            match answer.problems.iter().find(|it| it.fault() != QueryFault::NotFound) {
                Some(problem) => Err(problem.error()),
                None => Ok(Value::Object(serde_json::from_str(answer.data)?)),
            }
        })
    }
}

pub(super) fn time(value: &Value) -> Option<Time> {
    Time::from_rfc3339(value.as_str()?)
}

pub(super) fn nodes(connection: &Value) -> &[Value] {
    connection["nodes"].as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn node_ids(entries: &[Entry], most: usize) -> Vec<&str> {
    entries.iter().take(most).map(|it| it.node_id.as_str()).collect()
}
