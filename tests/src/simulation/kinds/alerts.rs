//! Security alerts.

use fake_github::{AlertState, Repo, RepoMut, Scanner};

use super::{Change, Edit, Fact, Subject, Truth, change};

pub(super) static DEPENDABOT: Subject = Subject {
    name: "dependabot/alerts",
    marker: "summary",
    truth: |repo| alerts(repo, Scanner::Dependabot),
    ..ALERTS
};

pub(super) static CODE: Subject = Subject {
    name: "code-scanning/alerts",
    marker: "message",
    truth: |repo| alerts(repo, Scanner::Code),
    ..ALERTS
};

pub(super) static SECRETS: Subject = Subject {
    name: "secret-scanning/alerts",
    marker: "secret_type_name",
    times: &["created_at", "resolved_at"],
    truth: |repo| alerts(repo, Scanner::Secrets),
    ..ALERTS
};

const ALERTS: Subject = Subject {
    key: "number",
    times: &["updated_at", "created_at"],
    needs_credential: true,
    changes: CHANGES,
    ..Subject::PLAIN
};

const CHANGES: &[Change] = &[
    change("alert raised", raise),
    change("alerts tied over a page", |it| it.more_than_a_page(raise)),
    change("alert dismissed", |it| {
        any(it, |repo, scanner, number| {
            repo.set_alert_state(scanner, number, AlertState::Dismissed)
        })
    }),
    change("alerts deleted", |it| {
        it.several(|it| any(it, |repo, scanner, number| repo.delete_alert(scanner, number)))
    }),
];

fn alerts(repo: &Repo, scanner: Scanner) -> Vec<(String, Truth)> {
    let rows = repo.alerts(scanner).map(|it| {
        let mut times = vec![it.updated_at, Some(it.created_at)];
        if scanner == Scanner::Secrets {
            times.reverse();
        }
        (it.number.to_string(), Fact { marker: it.title.clone(), times }.into())
    });
    rows.collect()
}

fn scanner(edit: &Edit<'_>) -> Scanner {
    match edit.scenario.subject.name {
        name if name == DEPENDABOT.name => Scanner::Dependabot,
        name if name == CODE.name => Scanner::Code,
        _ => Scanner::Secrets,
    }
}

fn raise(edit: &mut Edit<'_>) -> Option<()> {
    let scanner = scanner(edit);
    edit.repo.add_alert(scanner, |_| {});
    Some(())
}

fn any(edit: &mut Edit<'_>, change: fn(&mut RepoMut<'_>, Scanner, u64) -> bool) -> Option<()> {
    let scanner = scanner(edit);
    let numbers: Vec<_> = edit.repo.alerts(scanner).map(|it| it.number).collect();
    change(&mut edit.repo, scanner, edit.rng.choice(numbers)?).then_some(())
}
