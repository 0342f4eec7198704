//! `acme`: an organisation whose weeks of work are worth charting, with real git repositories.
//!
//! `plan` draws its history and `days` scripts what follows, both as steps. `project` takes the
//! steps, in the API's store and through `import` in git. `board`, `setup` and `operations` add the rest.

mod board;
mod days;
mod import;
mod operations;
mod plan;
mod project;
mod setup;

use std::io;
use std::path::{Path, PathBuf};

use self::project::Project;
use super::FIXTURE_START;
use crate::{Clock, DAY, HOUR, Kind, State, Time, User};

const OWNER: &str = "acme";
/// Monday, 2026-01-05.
const START: Time = FIXTURE_START + 4 * DAY;
const WEEK: Time = 7 * DAY;
const MEMBERS: u64 = 16;
const PRIORITY: &str = "Priority";
/// Each repository, and the pulls that it gets in an ordinary week.
const REPOSITORIES: [(&str, f64); 3] = [("api", 12.0), ("web", 9.0), ("tools", 4.0)];

/// The organisation that [`State::add_lifelike_organization`] made.
#[derive(Debug)]
pub struct Lifelike {
    folder: PathBuf,
    projects: Vec<Project>,
    /// The Monday after its history.
    end: Time,
    days_played: usize,
}

impl State {
    /// Adds `acme` with `weeks` weeks of history from 2026-01-05, the same on every run, and stops
    /// the clock at 23:00 on their last day. Its git repositories are made in `folder`.
    pub fn add_lifelike_organization(&mut self, folder: &Path, weeks: u16) -> io::Result<Lifelike> {
        let end = START + Time::from(weeks) * WEEK;
        self.clock = Clock::manual(START);
        let mut owner = self.create_organization(OWNER);
        for login in (0..MEMBERS).map(|number| User::numbered(number).login) {
            owner.add_member(&login, |member| {
                (member.name, member.company) = (Some(login.clone()), Some("Acme".into()));
            });
        }
        owner.add_row(Kind::IssueFields, serde_json::json!({ "name": PRIORITY }));
        board::create(self);
        let mut projects = Vec::new();
        for (seed, (name, pulls_a_week)) in (0..).zip(REPOSITORIES) {
            self.clock.set(START);
            let mut project = Project::create(self, name, folder)?;
            project.play(self, plan::history(seed, pulls_a_week, end))?;
            projects.push(project);
        }
        let mut lifelike = Lifelike { folder: folder.into(), projects, end, days_played: 0 };
        lifelike.play_code(self)?;
        let names = lifelike.names();
        setup::fill(self, &names);
        (START..end).step_by(DAY as usize).for_each(|day| operations::play(self, &names, day));
        Ok(lifelike)
    }
}

impl Lifelike {
    /// Plays a day's changes, and stops the clock at 23:00 on it. After the fifth, no code changes.
    pub fn play_next_day(&mut self, state: &mut State) -> io::Result<()> {
        let midnight = self.play_code(state)?;
        operations::play(state, &self.names(), midnight);
        Ok(())
    }

    /// Returns the start of the day.
    fn play_code(&mut self, state: &mut State) -> io::Result<Time> {
        let midnight = self.end + (self.days_played as Time - 1) * DAY;
        state.clock.set(midnight + 9 * HOUR);
        days::play(self, state)?;
        board::update(state, &self.names());
        self.days_played += 1;
        state.clock.set(midnight + 23 * HOUR);
        Ok(midnight)
    }

    fn names(&self) -> Vec<String> {
        self.projects.iter().map(|it| it.full_name.clone()).collect()
    }
}
