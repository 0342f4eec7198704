//! Tells a feature that is switched off from a refusal, a missing repository and a wrong `url`.
//! GitHub answers all of them alike, with a 404, a 403 or an empty list.

use crate::ErrorKind;
use serde::{Deserialize, Serialize};

use super::{List, Scan};
use crate::error::{Cause, QueryFault, RefusalKind, Remedy, Result, SWITCH_ON};
use crate::github::{FEW_RETRIES, Request};

/// What a target needs in order to have a kind's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Feature {
    Issues,
    PullRequests,
    IssuesOrPullRequests,
    Discussions,
    /// The owner is no person.
    Organization,
    /// GitHub may refuse the list of an archived repository.
    Unarchived,
}

/// What a repository or an owner says of itself. An older server leaves some out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Features {
    pub(super) has_issues: Option<bool>,
    pub(super) has_pull_requests: Option<bool>,
    pub(super) has_discussions: Option<bool>,
    pub(super) archived: Option<bool>,
    pub(super) owner: Option<Owner>,
    #[serde(skip_serializing)]
    pub(super) created_at: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Owner {
    pub(super) r#type: String,
}

impl Feature {
    /// Whether its absence settles the matter, or only explains a refusal.
    pub(super) fn is_required(self) -> bool {
        !matches!(self, Self::Organization | Self::Unarchived)
    }

    /// The reason and the fix, if the target lacks it.
    fn absence(self, features: &Features) -> Option<(&'static str, &'static str)> {
        let [no_issues, no_pulls, no_discussions] =
            [features.has_issues, features.has_pull_requests, features.has_discussions]
                .map(|it| it == Some(false));
        Some(match self {
            Self::Issues if no_issues => ("issues are switched off in this repository", SWITCH_ON),
            Self::PullRequests if no_pulls => {
                ("pull requests are switched off in this repository", SWITCH_ON)
            }
            Self::IssuesOrPullRequests if no_issues && no_pulls => {
                ("issues and pull requests are switched off in this repository", SWITCH_ON)
            }
            Self::Discussions if no_discussions => {
                ("discussions are switched off in this repository", SWITCH_ON)
            }
            Self::Organization if features.is_of_a_person() => {
                ("the owner is a person, and only an organization has these", "leave the kind out")
            }
            Self::Unarchived if features.archived == Some(true) => (
                "the repository is archived, and GitHub shows no alerts for it",
                "unarchive it, or leave the kind out",
            ),
            _ => return None,
        })
    }

    /// `refusal` is GitHub's own, if it has sent one.
    pub(super) fn check(self, features: &Features, refusal: Option<&Cause>) -> Result<()> {
        let absence = self.absence(features).filter(|_| self.is_required() || refusal.is_some());
        let Some((reason, fix)) = absence else { return Ok(()) };
        let reason = refusal.map_or(reason.to_owned(), |refusal| format!("{refusal}: {reason}"));
        let code = refusal.map_or(ErrorKind::Forbidden, Cause::code);
        Err(Cause::SwitchedOff { reason, fix, code })
    }
}

impl Features {
    pub(super) fn is_of_a_person(&self) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.r#type == "User")
    }
}

impl List {
    pub(super) fn is_switched_off(&self, features: &Features) -> bool {
        self.feature.is_some_and(|it| it.check(features, None).is_err())
    }
}

const WRONG_URL: &str = "the server does not answer as GitHub's API either, so check 'url': on \
    Enterprise Server it ends in /api/v3";

impl Scan<'_> {
    /// Fails if the kind's feature is known to be off.
    pub(super) fn require_feature(&self) -> Result<()> {
        let needed = self.plan.list.feature.zip(self.features.as_ref());
        needed.map_or(Ok(()), |(feature, features)| feature.check(features, None))
    }

    /// For a list that came empty, as it also does while its feature is off.
    pub(super) async fn confirm_empty(&mut self) -> Result<()> {
        if self.features.is_none() && self.plan.list.feature.is_some_and(Feature::is_required) {
            self.look_up().await?;
        }
        Ok(())
    }

    /// Gives a refusal its true cause, which can take a request or two.
    pub(super) async fn explain(&mut self, error: Cause) -> Cause {
        let is_missing = error.code() == ErrorKind::NotFound;
        let is_refusal = matches!(error.root(), Cause::Refused(_) | Cause::Query { .. })
            && (is_missing || error.code() == ErrorKind::Forbidden || error.is_switched_off());
        if !is_refusal && !matches!(error, Cause::UnknownRef(_)) {
            return error;
        }
        if self.features.is_none() {
            match self.look_up_for(&error).await {
                Err(missing) if missing.root().is(&RefusalKind::NotFound) => {
                    let error = if is_refusal { error } else { missing };
                    return self.explain_missing(error).await;
                }
                Err(Cause::Cancelled) => return Cause::Cancelled,
                _ => {}
            }
        }
        let Some(features) = &self.features else { return error };
        let (list, permission) = (&self.plan.list, self.plan.permission);
        if let Some(Err(off)) = list.feature.map(|feature| feature.check(features, Some(&error))) {
            return off;
        }
        let is_fine_grained = error.to_string().contains("by personal access token");
        let is_closed = list.needs_classic_token.is_some_and(|needs| match needs {
            ClassicToken::Always => true,
            ClassicToken::ForAPerson => features.is_of_a_person(),
        });
        if is_fine_grained && is_closed {
            error.advised(
                format!(
                    "a fine-grained token cannot have the kind's permission, {permission}; use a \
                 classic token{}",
                    if features.is_of_a_person() { "" } else { " or a GitHub App" }
                ),
                None,
            )
        } else if error.is_query(QueryFault::Forbidden)
            // A plan or a policy is refused with no more than this.
            || (error.is(&RefusalKind::Forbidden) && list.feature == Some(Feature::Organization))
        {
            error.advised(
                format!("give the credential the kind's permission: {permission}"),
                Some(Remedy::GrantPermission),
            )
        } else if error.is(&RefusalKind::NotFound) && !self.is_in_wildcard() {
            error.advised(format!(
                "the name is right, so if it lasts, check that the token has the kind's permission: \
                 {permission}"
            ), None)
        } else {
            error
        }
    }

    /// For a repository that is not found, which a wrong `url` looks like too.
    pub(super) async fn explain_missing(&self, error: Cause) -> Cause {
        match error.code() != ErrorKind::NotFound || self.is_api().await {
            true => error,
            false => error.advised(WRONG_URL, Some(Remedy::CheckUrl)),
        }
    }

    async fn look_up_for(&mut self, error: &Cause) -> Result<()> {
        // What refuses a whole organization would refuse this too.
        let is_of_the_kind = !matches!(
            error.root(),
            Cause::Query {
                fault: QueryFault::SingleSignOn
                    | QueryFault::IpAllowList
                    | QueryFault::MissingScope,
                ..
            }
        ) && ![RefusalKind::SingleSignOn, RefusalKind::IpAllowList]
            .iter()
            .any(|cause| error.is(cause));
        self.retries = self.retries.min(FEW_RETRIES);
        if is_of_the_kind { self.look_up().await } else { Ok(()) }
    }

    /// Every server has this path, or says that it has no rate limits. It costs nothing.
    async fn is_api(&self) -> bool {
        let request = |_| Request::rate_limit(self.session.api()).optional();
        self.session.began().is_some()
            || match self.session.send(request, |_, _| Ok(())).await {
                Err(error) => !error.is(&RefusalKind::NotFound) || error.says_no_rate_limits(),
                Ok(()) => true,
            }
    }
}

/// Where GitHub offers a fine-grained token no permission for a list.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ClassicToken {
    Always,
    ForAPerson,
}
