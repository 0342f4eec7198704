//! A store's error as a cause and a fix. The library's own text has the request's address and the
//! whole answer, and either can hold a token.

use std::error::Error;

const CHECK_KEY: &str = "check the credential in the environment";
pub(super) const GIVE_ACCESS: &str = "let the credential list, read, write and delete there";

pub(super) fn explain(error: &object_store::Error) -> String {
    let causes = std::iter::successors(Some(error as &dyn Error), |&it| it.source());
    let is_of_network = causes.clone().any(|it| it.is::<object_store::client::HttpError>());
    let (all, last) =
        (error.to_string(), causes.last().map(ToString::to_string).unwrap_or_default());
    let cause =
        code(&all).unwrap_or_else(|| last.split(['<', '{', '\n']).next().unwrap_or_default());
    let fix = match cause {
        "NoSuchBucket" | "ContainerNotFound" => "check the name, or create it first",
        "InvalidAccessKeyId"
        | "SignatureDoesNotMatch"
        | "InvalidToken"
        | "ExpiredToken"
        | "AuthenticationFailed"
        | "AuthorizationFailure" => CHECK_KEY,
        "AccessDenied" | "AuthorizationPermissionMismatch" => GIVE_ACCESS,
        "PermanentRedirect" | "AuthorizationHeaderMalformed" => {
            "set AWS_REGION to the bucket's region"
        }
        _ if all.contains("redirect") => "set AWS_REGION to the bucket's region",
        _ if all.contains("/latest/") => {
            "this machine has no role, so set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
        }
        _ if all.to_lowercase().contains("token request") => CHECK_KEY,
        _ if is_of_network => "check the endpoint and the network, and run it again",
        _ => return cause.trim_end_matches([':', ' ']).to_owned(),
    };
    format!("{}; {fix}", cause.trim_end_matches([':', ' ']))
}

/// All three clouds name an error so.
fn code(answer: &str) -> Option<&str> {
    let (code, _) = answer.split_once("<Code>")?.1.split_once("</Code>")?;
    code.chars().all(|c| c.is_ascii_alphanumeric()).then_some(code)
}
