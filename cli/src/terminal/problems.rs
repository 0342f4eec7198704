//! A copy's problems for people. Thousands of repositories can share one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use pz_github_sync::{Problem, ProblemKind};

use super::{counted, some_of};

const MAX_PROBLEMS: usize = 20;
const MAX_NAMES: usize = 5;

/// The gravest first, each with its remedy. Those that differ only in repository and kind are one.
pub(crate) fn problem_lines<'p>(problems: impl Iterator<Item = &'p Problem>) -> Vec<String> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for it in problems {
        groups.entry((Reverse(it.problem), &it.remedy, &it.message)).or_default().push(it);
    }
    let (mut lines, mut shown) = (Vec::new(), groups.values().take(MAX_PROBLEMS).peekable());
    while let Some(group) = shown.next() {
        let Problem { problem, kind, repo, message, remedy, .. } = group[0];
        let label = match problem {
            ProblemKind::Failed => "error",
            ProblemKind::SwitchedOff | ProblemKind::Partial => "note",
            _ => "warning",
        };
        lines.push(match problem {
            ProblemKind::NotVisible => format!("{label}: {repo} {message}"),
            _ if repo.is_empty() => format!("{label}: {kind}: {message}"),
            ProblemKind::Failed
            | ProblemKind::UnreadableItem
            | ProblemKind::SwitchedOff
            | ProblemKind::Partial => {
                format!("{label}: {}: {message}", entity(repo, kind))
            }
            _ => format!("{label}: {} {message}", entity(repo, kind)),
        });
        let repos = BTreeSet::from_iter(group.iter().map(|it| &it.repo));
        let kinds = BTreeSet::from_iter(group.iter().map(|it| it.kind));
        if repos.len() > 1 || (kinds.len() > 1 && *problem != ProblemKind::NotVisible) {
            let (kinds, repos) =
                (some_of(kinds.iter(), MAX_NAMES), some_of(repos.iter(), MAX_NAMES));
            lines.push(format!(
                "  {} like this, of {kinds} in {repos}",
                counted(group.len() as u64, "case")
            ));
        }
        let is_last_with_it = shown.peek().is_none_or(|next| next[0].remedy != *remedy);
        lines.extend(
            remedy.as_ref().filter(|_| is_last_with_it).map(|it| format!("  {}", sentence(it))),
        );
    }
    let more = groups.len().saturating_sub(MAX_PROBLEMS) as u64;
    lines.extend((more > 0).then(|| {
        format!("{}; --json and the table _status have all", counted(more, "more problem"))
    }));
    lines
}

pub(crate) fn entity(repo: &str, kind: &str) -> String {
    format!("{}/{kind}", repo.trim_end_matches("/-"))
}

fn sentence(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The worst that is wrong with a kind, in a few words.
pub(crate) fn state_of(kind: &str, problems: &[Problem]) -> &'static str {
    match problems.iter().filter(|it| it.kind == kind).map(|it| it.problem).max() {
        Some(ProblemKind::Failed) => "failed",
        Some(ProblemKind::Behind) => "behind",
        Some(ProblemKind::Damaged) => "damaged",
        Some(ProblemKind::Stale) => "too old",
        Some(ProblemKind::NotVisible) => "a repository is not visible",
        Some(ProblemKind::Unreadable) => "a repository cannot be read",
        Some(ProblemKind::HeldBack | ProblemKind::WeakerCredential) => "a removal is held back",
        Some(ProblemKind::UnreadableItem) => "an item cannot be read",
        Some(ProblemKind::NeverRead) => "up to date where it can be read",
        _ => "up to date",
    }
}
