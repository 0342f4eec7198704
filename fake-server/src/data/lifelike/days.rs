//! The last day of the history and the five after it, with changes that a daily snapshot must follow.

use std::io;

use super::project::{Project, Step};
use super::{Lifelike, OWNER, board};
use crate::{HOUR, State, User};

/// The pulls that the script opens in the first repository.
const PULLS: u64 = 4;

pub(super) fn play(lifelike: &mut Lifelike, state: &mut State) -> io::Result<()> {
    let (day, projects) = (lifelike.days_played, &mut lifelike.projects);
    let first = projects[0].last_number + 1 - if day == 0 { 0 } else { PULLS };
    let pulls = [first, first + 1, first + 2, first + 3];
    let [edited, merged, pushed, stripped] = pulls;
    let reviewer = || User::numbered(2);
    let mut steps = match day {
        0 => Vec::from_iter(
            pulls.into_iter().flat_map(opening).chain([(edited, Step::Comment(reviewer()))]),
        ),
        1 => vec![
            (edited, Step::Retitle("Bug 2048757 - Don't drop '; -- rows")),
            (edited, Step::Label("it's {{ urgent }}, \"really\"")),
            (edited, Step::DeleteLastComment),
            (merged, Step::Review(reviewer(), "APPROVED")),
            (merged, Step::Merge),
        ],
        2 => vec![
            (pushed, Step::ForcePush),
            (stripped, Step::DeleteLastComment),
            (stripped, Step::DeleteLastReview),
        ],
        4 => {
            let mut created = Project::create(state, "mobile", &lifelike.folder)?;
            take(&mut created, state, opening(1))?;
            let new_name = format!("{OWNER}/site");
            state.store.rename(&projects[1].full_name, &new_name);
            projects[1].full_name = new_name;
            vec![(pushed, Step::Push)]
        }
        5 => vec![(stripped, Step::Comment(reviewer())), (edited, Step::Close("NOT_PLANNED"))],
        _ => Vec::new(),
    };
    if day > 0 {
        steps.extend(board::work(&state.repo(&projects[0].full_name)));
    }
    take(&mut projects[0], state, steps)
}

/// A pull with two commits, a review and a comment.
fn opening(number: u64) -> Vec<(u64, Step)> {
    let (author, reviewer) = (User::numbered(1), User::numbered(2));
    let steps = [
        Step::OpenPull { author, title: "Rework the cache".into(), draft: false },
        Step::Push,
        Step::RequestReview(reviewer.clone()),
        Step::Review(reviewer.clone(), "COMMENTED"),
        Step::Comment(reviewer),
    ];
    steps.into_iter().map(|step| (number, step)).collect()
}

/// Ten minutes apart, from now.
fn take(project: &mut Project, state: &mut State, steps: Vec<(u64, Step)>) -> io::Result<()> {
    let time = |place| state.clock.now() + place * HOUR / 6;
    let entries =
        (1..).zip(steps).map(|(place, (number, step))| (time(place), number, step)).collect();
    project.play(state, entries)
}
