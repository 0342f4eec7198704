//! The files that the API gives signed links to.

use url::Url;

use super::{Request, Response, Session};
use crate::error::{Cause, Result};

impl Session {
    /// It has the retries and the size limit of any request, and spends no budget.
    pub(crate) async fn download<T>(&self, link: &str, decode: fn(&str) -> Result<T>) -> Result<T> {
        let url = Url::parse(link).map_err(|_| Cause::UnexpectedJson("a link is no URL".into()))?;
        let origin = url.origin().ascii_serialization();
        if url.scheme() != "https" && origin != self.api().origin() {
            return Err(Cause::ForeignOrigin(origin));
        }
        let request = Request { is_download: true, free: true, ..Request::get(url) };
        match self.send(|_| request.clone(), |it: Response, _| decode(&it.body)).await {
            // It says nothing of the credential, the repository or the report.
            Err(Cause::Refused(refusal)) => Err(Cause::Interrupted(format!(
                "a report's file cannot be fetched from {origin} (HTTP {})",
                refusal.status
            ))),
            result => result,
        }
    }
}
