//! The parts of a repository's fingerprint. Computed fields are slow, and stay out of it.

use crate::scan::Signal;

const fn digest(field: &'static str, arguments: &'static str, of_edge: &'static str) -> Signal {
    Signal::Digest { field, arguments, of_edge }
}

const NEWEST: &str = "first:5 orderBy:{field:CREATED_AT,direction:DESC}";

pub(super) const ISSUES: Signal = Signal::Updates("issues");
pub(super) const PULLS: Signal = Signal::Updates("pullRequests");
pub(super) const DISCUSSIONS: Signal = Signal::Updates("discussions");
pub(super) const STARS: Signal = Signal::Number("stargazerCount");
pub(super) const THREADS: Signal = Signal::Children("pullRequests", "reviewThreads");
pub(super) const RELEASES: Signal =
    digest("releases", NEWEST, "node{databaseId updatedAt author{login}}");
pub(super) const DEPLOYMENTS: Signal =
    digest("deployments", NEWEST, "node{databaseId updatedAt state}");
pub(super) const LABELS: Signal = digest("labels", "first:30", "node{name updatedAt}");
pub(super) const MILESTONES: Signal = digest(
    "milestones",
    "first:5 orderBy:{field:UPDATED_AT,direction:DESC}",
    "node{number updatedAt}",
);
pub(super) const LANGUAGES: Signal = digest("languages", "first:10", "size");
pub(super) const BRANCHES: Signal =
    digest("refs", r#"first:10 refPrefix:"refs/heads/""#, "node{name target{oid}}");
pub(super) const TAGS: Signal = digest("refs", r#"first:1 refPrefix:"refs/tags/""#, "node{name}");
pub(super) const COMMIT_COMMENTS: Signal = digest("commitComments", "last:5", "node{updatedAt}");
pub(super) const ENVIRONMENTS: Signal = digest("environments", "first:10", "node{name}");
pub(super) const CATEGORIES: Signal = digest("discussionCategories", "first:10", "node{updatedAt}");
pub(super) const COLLABORATORS: Signal = digest("collaborators", "first:1", "permission");
pub(super) const RULESETS: Signal =
    digest("rulesets", "first:5 includeParents:false", "node{updatedAt}");
pub(super) const PROTECTION: Signal = digest(
    "branchProtectionRules",
    "first:5",
    "node{pattern requiresApprovingReviews requiredApprovingReviewCount isAdminEnforced}",
);
