//! Security alerts.

use std::sync::Arc;

use super::edit::raise_version;
use super::{Repo, RepoMut};
use crate::Time;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scanner {
    Dependabot,
    Code,
    Secrets,
}

impl Scanner {
    pub const ALL: [Self; 3] = [Self::Dependabot, Self::Code, Self::Secrets];

    /// As in its paths.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Dependabot => "dependabot",
            Self::Code => "code-scanning",
            Self::Secrets => "secret-scanning",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Alert {
    pub number: u64,
    /// The advisory's summary, the finding's message, or the name of the secret's type.
    pub title: String,
    pub state: AlertState,
    /// A secret has none.
    pub severity: &'static str,
    pub created_at: Time,
    /// That of a secret is `None` until it changes.
    pub updated_at: Option<Time>,
    /// Any but [`Alert::DEFAULT_TYPE`] is generic, and listed only when it is named.
    pub secret_type: &'static str,
    /// If not, its advisory has scores of 0.0 and no vectors.
    pub is_scored: bool,
}

/// A secret's alert is `resolved` in all but the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AlertState {
    Open,
    Dismissed,
    /// By a rule of Dependabot's, here after the advisory was withdrawn.
    AutoDismissed,
    Fixed,
}

impl Alert {
    /// How the leaked secret of every alert begins.
    pub const SECRET: &str = "leaked-example-secret";
    pub const DEFAULT_TYPE: &str = "example_key";
}

impl Repo {
    pub fn alerts(&self, scanner: Scanner) -> impl Iterator<Item = &Alert> {
        self.alerts[scanner as usize].current.values().map(Arc::as_ref)
    }
}

/// By scanner and number.
impl RepoMut<'_> {
    /// Returns the number.
    pub fn add_alert(&mut self, scanner: Scanner, adjust: impl FnOnce(&mut Alert)) -> u64 {
        self.last_alert_numbers[scanner as usize] += 1;
        let number = self.last_alert_numbers[scanner as usize];
        let mut alert = Alert {
            number,
            title: format!("alert {number} v1"),
            state: AlertState::Open,
            severity: "high",
            created_at: self.now,
            updated_at: (scanner != Scanner::Secrets).then_some(self.now),
            secret_type: Alert::DEFAULT_TYPE,
            is_scored: true,
        };
        adjust(&mut alert);
        self.write_alert(scanner, number, Some(alert));
        number
    }

    /// Moves `updated_at`.
    pub fn set_alert_state(&mut self, scanner: Scanner, number: u64, state: AlertState) -> bool {
        let Some(alert) = self.alerts[scanner as usize].current.get(&number) else { return false };
        let mut alert = Alert { state, updated_at: Some(self.now), ..Alert::clone(alert) };
        raise_version(&mut alert.title);
        self.write_alert(scanner, number, Some(alert));
        true
    }

    /// As when its analysis is deleted.
    pub fn delete_alert(&mut self, scanner: Scanner, number: u64) -> bool {
        self.write_alert(scanner, number, None)
    }

    fn write_alert(&mut self, scanner: Scanner, number: u64, alert: Option<Alert>) -> bool {
        let due = self.due(0);
        self.alerts[scanner as usize].write(number, alert.map(Arc::new), due)
    }
}
