//! Makes text safe to show: a server can echo a credential, or send terminal escapes.

use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretString};

use crate::error::{Cause, Error};

/// pz carries an error in HTTP/2 headers.
const MAX_CHARACTERS: usize = 2000;
const HEADER: &str = "authorization:";

/// Every credential that the connection has sent.
#[derive(Debug, Default)]
pub(crate) struct Secrets(Mutex<Vec<SecretString>>);

impl Secrets {
    pub(super) fn remember(&self, secret: &SecretString) {
        // Hiding a shorter one would shred every message.
        if secret.expose_secret().len() >= 3 {
            self.0.lock().push(secret.clone());
        }
    }

    pub(crate) fn scrub(&self, text: &str) -> String {
        let hide =
            |text: String, secret: &SecretString| text.replace(secret.expose_secret(), "***");
        let text = self.0.lock().iter().fold(without_authorization(text), hide);
        let printable = |c: char| match c {
            '\n' | '\r' | '\t' => ' ',
            _ if c.is_control() => char::REPLACEMENT_CHARACTER,
            _ => c,
        };
        text.chars().take(MAX_CHARACTERS).map(printable).collect()
    }

    /// The one way from a [`Cause`] to the caller.
    pub(crate) fn report(&self, context: &str, cause: &Cause) -> Error {
        Error {
            hint: cause.hint().map(|hint| self.scrub(&hint)),
            remedy: cause.remedy(),
            retry_after: cause.retry_after(),
            ..Error::new(cause.code(), &self.scrub(context), vec![self.scrub(&cause.to_string())])
        }
    }
}

fn without_authorization(text: &str) -> String {
    let lower = text.to_ascii_lowercase();
    let (mut clean, mut copied) = (String::new(), 0);
    for (start, _) in lower.match_indices(HEADER) {
        let value = lower[start + HEADER.len()..].trim_start();
        if let Some(token) = value.strip_prefix("bearer ")
            && start >= copied
        {
            let rest = token.trim_start().trim_start_matches(|c: char| !c.is_whitespace());
            clean.push_str(&text[copied..start]);
            clean.push_str("Authorization: ***");
            copied = text.len() - rest.len();
        }
    }
    clean + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::{MAX_CHARACTERS, Secrets};

    #[test]
    fn secrets_and_escapes_are_removed() {
        let secrets = Secrets::default();
        secrets.remember(&"s3cret".into());
        assert_eq!(
            secrets.scrub("é s3cret, AUTHORIZATION:  bearer abc.def\nnext\u{1b}[2J\0"),
            "é ***, Authorization: *** next\u{fffd}[2J\u{fffd}"
        );
    }

    #[test]
    fn shortening_leaves_no_part_of_a_secret() {
        let secrets = Secrets::default();
        secrets.remember(&"s3cret-token".into());
        let padding = "x".repeat(MAX_CHARACTERS - 6);
        assert_eq!(secrets.scrub(&format!("{padding}s3cret-token")), format!("{padding}***"));
    }
}
