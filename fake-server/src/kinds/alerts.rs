//! Security alerts, advisories and dependencies.

use serde_json::json;

use super::{Entry, Kind, Paging, Row};
use crate::data::AWKWARD_TEXT;
use crate::{AlertState, Repo, RepoMut, Scanner, WEB};

kinds!(
    DependabotAlerts("dependabot/alerts") = Entry::of_repo(
        |repo| alerts(repo, Scanner::Dependabot),
        |it| _ = it.add_alert(Scanner::Dependabot, |_| {}),
    ),
    CodeAlerts("code-scanning/alerts") = Entry::of_repo(
        |repo| alerts(repo, Scanner::Code),
        |it| _ = it.add_alert(Scanner::Code, |_| {}),
    ),
    SecretAlerts("secret-scanning/alerts") = Entry::of_repo(
        |repo| alerts(repo, Scanner::Secrets),
        |it| _ = it.add_alert(Scanner::Secrets, |_| {}),
    ),
    Advisories("-/advisories") = Entry::stored("/ghsa_id", "/summary", |new| {
        let (repo, id) = (format!("{}/repo", new.holder), format!("GHSA-{:012x}", new.id));
        json!({
            "ghsa_id": id, "cve_id": "CVE-2026-0002", "state": "withdrawn", "severity": "high",
            "url": format!("https://api.github.com/repos/{repo}/security-advisories/{id}"),
            "html_url": format!("{WEB}/{repo}/security/advisories/{id}"),
            "summary": new.name, "description": "An example.", "cwe_ids": ["CWE-20"],
            "vulnerabilities": [{ "package": { "ecosystem": "rust", "name": "example" } }],
            "author": new.account(), "created_at": new.now, "updated_at": new.now,
            "published_at": new.now, "closed_at": new.now, "withdrawn_at": new.now,
        })
    })
    .served("repository_advisories", Paging::Sorted)
    .at("security-advisories"),
    Dependencies("dependencies") = Entry::stored("/SPDXID", "/name", |new| json!({
        "SPDXID": format!("SPDXRef-cargo-{}-1.2.3", new.name), "name": new.name,
        "versionInfo": "1.2.3", "licenseConcluded": "MIT",
        "externalRefs": [{ "referenceLocator": format!("pkg:cargo/{}@1.2.3", new.name) }],
    })),
);

fn alerts(repo: &Repo, scanner: Scanner) -> Vec<Row> {
    repo.alerts[scanner as usize].map(|it| {
        Row::new(it.number, it.created_at, it.updated_at.unwrap_or(it.created_at), &it.title)
    })
}

pub(crate) fn sample(repo: &mut RepoMut) {
    for scanner in Scanner::ALL {
        repo.add_alert(scanner, |alert| alert.title = AWKWARD_TEXT.into());
        for state in [AlertState::Dismissed, AlertState::AutoDismissed, AlertState::Fixed] {
            let number = repo.add_alert(scanner, |_| {});
            repo.set_alert_state(scanner, number, state);
        }
    }
}
