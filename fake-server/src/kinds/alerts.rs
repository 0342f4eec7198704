//! Security alerts.

use super::{Entry, Kind, Row};
use crate::data::AWKWARD_TEXT;
use crate::{AlertState, Repo, RepoMut, Scanner};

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
