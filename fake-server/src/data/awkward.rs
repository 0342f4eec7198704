//! An organisation with the faults that a client can get around.

use crate::{Cap, DAY, Ending, EventType, HOUR, Kind, State};

impl State {
    /// `awkward/app`, where orders are wrong and lists are capped, and `awkward/mirror`, which has
    /// pull requests switched off. It also lowers the server's cap on releases, and lets neighbours
    /// in its lists by creation change places.
    pub fn add_awkward(&mut self) {
        self.config.order_jitter = 2;
        self.config.caps.releases = Cap { rows: 1000, ending: Ending::Refused };
        let start = self.clock.now() - 2 * DAY;
        let mut repo = self.create_repo("awkward/app");
        for second in 0..1050 {
            let mut repo = repo.at(start + second);
            repo.add(Kind::Releases);
            if second < 120 {
                for number in [repo.add_issue(|_| {}), repo.add_pull(|_, _| {})] {
                    repo.add_review(number, |_| {});
                    repo.add_event(number, EventType::Labeled, |_| {});
                    repo.add_event(number, EventType::Closed, |_| {});
                    repo.close_issue(number);
                }
                repo.add(Kind::DeploymentStatuses);
                repo.add_deployment(|_| {});
                repo.add_run(|run| run.complete("success"));
            }
        }
        repo.at(start + HOUR).add_review(4, |_| {});
        repo.quirks.misplaced.insert(4, start + 1);
        repo.quirks.huge_diffs.insert(2);
        repo.at(start + HOUR).add_pull_file(2, |_| {});

        let mut mirror = self.create_repo("awkward/mirror");
        mirror.at(start).add(Kind::Issues);
        mirror.settings.has_pull_requests = false;
    }
}
