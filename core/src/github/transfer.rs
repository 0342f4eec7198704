//! What git asks of GitHub. It spends no API budget, but signs in and retries like a request.

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use secrecy::{ExposeSecret, SecretString};

use super::retry::{Failures, Retry};
use super::{Request, Session};
use crate::error::{Cause, RefusalKind, Result};

impl Session {
    /// `attempt` gets the value for Basic authentication, anew each time.
    pub(crate) async fn transfer<T, F: Future<Output = Result<T>>>(
        &self,
        attempt: impl Fn(Option<SecretString>) -> F,
    ) -> Result<T> {
        let (mut failures, app) = (Failures::default(), self.shared.config.credential.app());
        let request = Request::get(self.api().join([]));
        loop {
            let (_, token) = self.sign(&request).await?;
            let basic = token.as_ref().map(|token| {
                SecretString::from(
                    BASE64.encode(format!("x-access-token:{}", token.expose_secret())),
                )
            });
            basic.iter().for_each(|basic| self.shared.secrets.remember(basic));
            let error = match attempt(basic).await {
                // Asking the server again cures neither.
                Err(error) if !matches!(error, Cause::DamagedClone(_) | Cause::CommitGone) => error,
                result => return result,
            };
            if let Some((app, token)) =
                app.zip(token).filter(|_| error.is(&RefusalKind::Unauthorized))
            {
                app.discard(&token).await;
            }
            let (limit, most) = (failures.limit_duration(&error), self.config.max_wait);
            match failures.after(&error, &request) {
                Retry::AtOnce if app.is_some() || !most.is_zero() => {}
                Retry::AfterPause if limit <= most => {
                    self.wait_if_time_allows(limit, error).await?
                }
                Retry::After(wait) if !most.is_zero() => {
                    self.wait_if_time_allows(wait, error).await?
                }
                _ => return Err(error),
            }
            self.stats.lock().retries += 1;
        }
    }
}
