//! One repository, and the steps that change it in the API and in git alike.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::import::{self, Files, Import};
use super::{OWNER, PRIORITY, board};
use crate::{
    Account, ChangedFile, Commit, Event, EventType, RepoMut, Signature, State, Time, User, digest,
};

const PATHS: [&str; 10] = [
    "src/main.rs",
    "src/routes.rs",
    "src/store.rs",
    "src/export.rs",
    "src/search.rs",
    "tests/routes.rs",
    "tests/store.rs",
    "Cargo.lock",
    "Makefile",
    "vendor/parser/lib.c",
];
const REMARKS: [&str; 4] =
    ["Could this have a test?", "Done, thanks.", "Is the naïve version fast enough?", "Ship it 🚀"];
const DEPLOYING_SECONDS: Time = 480;

/// When it happens, the number of the issue or pull, and what happens.
pub(super) type Entry = (Time, u64, Step);

#[derive(Clone, Debug)]
pub(super) enum Step {
    OpenIssue {
        author: User,
        title: String,
        issue_type: &'static str,
    },
    OpenPull {
        author: User,
        title: String,
        draft: bool,
    },
    Push,
    /// Merges the default branch into the pull's.
    CatchUp,
    /// Replaces the pull's commits with one.
    ForcePush,
    Ready,
    RequestReview(User),
    Review(User, &'static str),
    DeleteLastReview,
    Comment(User),
    DeleteLastComment,
    Retitle(&'static str),
    Label(&'static str),
    Assign(User),
    Prioritize(&'static str),
    Close(&'static str),
    Reopen,
    /// By squashing.
    Merge,
    /// Of the default branch, whatever the number.
    Deploy {
        environment: &'static str,
        outcome: &'static str,
    },
}

#[derive(Debug)]
pub(super) struct Project {
    pub(super) full_name: String,
    pub(super) last_number: u64,
    path: PathBuf,
    main: Branch,
    pulls: BTreeMap<u64, Branch>,
}

#[derive(Clone, Debug, Default)]
struct Branch {
    tip: Option<String>,
    files: Files,
    changed: Files,
}

impl Project {
    pub(super) fn create(state: &mut State, name: &str, folder: &Path) -> io::Result<Self> {
        let (full_name, path) = (format!("{OWNER}/{name}"), folder.join(format!("{name}.git")));
        import::init(&path)?;
        let mut import = Import::start(&path)?;
        let files = Files::from(PATHS.map(|path| (path, 0..60)));
        let first = draft(&User::numbered(0), state.clock.now(), format!("Start {name}"), None);
        let tip = Some(import.commit("refs/heads/main", &first, &files)?);
        import.finish()?;
        let mut repo = state.create_repo(&full_name);
        repo.add_team(&format!("{name}-team"), |team| team.permission = "push");
        repo.add_team("platform", |_| {});
        let main = Branch { tip, files, changed: Files::new() };
        Ok(Self { full_name, last_number: 0, path, main, pulls: BTreeMap::new() })
    }

    pub(super) fn play(&mut self, state: &mut State, mut entries: Vec<Entry>) -> io::Result<()> {
        entries.sort_by_key(|(time, ..)| *time);
        let mut import = Import::start(&self.path)?;
        let mut repo = state.repo(&self.full_name);
        for (now, number, step) in entries {
            self.last_number = self.last_number.max(number);
            Scene { project: self, import: &mut import, repo: repo.at(now), now, number }
                .take(step)?;
        }
        import.finish()?;
        repo.serve_git(&self.path)
    }
}

struct Scene<'a> {
    project: &'a mut Project,
    import: &'a mut Import,
    repo: RepoMut<'a>,
    now: Time,
    number: u64,
}

impl Scene<'_> {
    fn take(&mut self, step: Step) -> io::Result<()> {
        let number = self.number;
        match step {
            Step::OpenIssue { author, title, issue_type } => {
                let before =
                    self.repo.numbered(number - 1, false).map(|it| self.repo.link(it.number));
                let reactions = self.roll(4) % 8;
                self.repo.add_issue(|it| {
                    (it.blocked_by, it.reactions) =
                        (Vec::from_iter(before), reactions.saturating_sub(4));
                    (it.number, it.author, it.title) = (number, Some(author), title);
                    it.issue_type = Some(issue_type.into());
                });
                self.move_card(board::TO_DO);
            }
            Step::OpenPull { author, title, draft } => {
                let base = self.project.main.tip.clone().unwrap_or_default();
                let closes = self.repo.numbered(number - 1, false).map(|it| it.number);
                self.repo.add_pull(|issue, pull| {
                    pull.closes.extend(closes);
                    (issue.number, issue.author, issue.title) = (number, Some(author), title);
                    (pull.draft, pull.base_sha, pull.head_ref) = (draft, base, head_ref(number));
                });
                let link = self.repo.link(number);
                closes.into_iter().for_each(|issue| _ = self.repo.add_mention(issue, link));
                self.push(None)?;
            }
            Step::Push => self.push(None)?,
            Step::CatchUp => self.push(self.project.main.tip.clone())?,
            Step::ForcePush => self.force_push()?,
            Step::Ready => {
                self.repo.edit_pull(number, |_, pull| pull.draft = false);
                self.event(EventType::ReadyForReview, |_| {});
            }
            Step::RequestReview(user) => {
                self.repo.edit_pull(number, |_, pull| pull.requested_reviewers.push(user.clone()));
                self.event(EventType::ReviewRequested, |it| it.target = Some(user));
            }
            Step::Review(user, state) => self.review(user, state),
            Step::DeleteLastReview => {
                self.repo.edit_pull(number, |_, pull| _ = pull.reviews.pop());
            }
            Step::Comment(user) => {
                let body = REMARKS[self.roll(0) as usize % REMARKS.len()].into();
                self.repo.add_comment(number, |it| (it.author, it.body) = (Some(user), body));
            }
            Step::DeleteLastComment => {
                let mut comments = self.repo.comments.current.values();
                let last = comments.rfind(|it| it.issue_number == number).map(|it| it.id);
                last.into_iter().for_each(|id| _ = self.repo.delete_comment(id));
            }
            Step::Retitle(title) => {
                let before = self.repo.issue(number).map(|it| it.title.clone());
                self.repo.edit_issue(number, |it| it.title = title.into());
                self.event(EventType::RenamedTitle, |it| {
                    (it.previous_value, it.value) = (before, Some(title.into()));
                });
            }
            Step::Label(label) => {
                self.repo.edit_issue(number, |it| it.labels.push(label.into()));
                self.event(EventType::Labeled, |it| it.value = Some(label.into()));
            }
            Step::Assign(user) => {
                self.repo.edit_issue(number, |it| it.assignees.push(user.clone()));
                self.event(EventType::Assigned, |it| it.target = Some(user));
                self.move_card(board::IN_PROGRESS);
            }
            Step::Prioritize(value) => {
                self.repo
                    .edit_issue(number, |it| it.field_values.push((PRIORITY.into(), value.into())));
                self.event(EventType::IssueFieldAdded, |it| {
                    (it.field, it.value) = (Some(PRIORITY.into()), Some(value.into()));
                });
            }
            Step::Close(reason) => {
                self.repo.close_issue(number);
                self.record_state(EventType::Closed, reason);
                self.move_card(board::DONE);
            }
            Step::Reopen => {
                self.repo.edit_issue(number, |it| (it.closed_at, it.closed_by) = (None, None));
                self.record_state(EventType::Reopened, "REOPENED");
                self.move_card(board::IN_PROGRESS);
            }
            Step::Merge => self.merge()?,
            Step::Deploy { environment, outcome } => self.deploy(environment, outcome),
        }
        Ok(())
    }

    /// A commit that edits up to three files. A pull's first starts from the default branch.
    fn push(&mut self, merged: Option<String>) -> io::Result<()> {
        let edits = [1, 2, 3].map(|salt| self.roll(salt));
        let message = if merged.is_some() { "Merge main".into() } else { self.title() };
        let author = self.author();
        let Project { pulls, main, .. } = &mut *self.project;
        let branch = pulls.entry(self.number).or_insert_with(|| main.clone());
        let mut commit = draft(&author, self.now, message, branch.tip.clone());
        commit.parents.extend(merged);
        let mut files = Files::new();
        for (path, size) in
            BTreeMap::from(edits.map(|it| (PATHS[it as usize % PATHS.len()], it >> 8)))
        {
            let lines = branch.files.entry(path).or_default();
            let added = 1 + size % 24;
            let removed = added - added.min(size / 24 % 4);
            *lines = lines.start + removed..lines.end + added;
            commit.additions += added;
            commit.deletions += removed;
            files.insert(path, lines.clone());
        }
        commit.changed_files = Some(files.len() as u64);
        commit.sha =
            self.import.commit(&format!("refs/pull/{}/head", self.number), &commit, &files)?;
        self.import.set_branch(&head_ref(self.number), Some(&commit.sha))?;
        branch.tip = Some(commit.sha.clone());
        branch.changed.extend(files);
        let changed_files = branch.changed.len() as u64;
        self.repo.add_pull_commit(self.number, |it| *it = commit);
        let file = |(path, lines): (&&str, &Range<u64>)| {
            let (additions, deletions) = (lines.end.saturating_sub(60), lines.start);
            Arc::new(ChangedFile {
                path: (*path).into(),
                change_type: "MODIFIED",
                additions,
                deletions,
            })
        };
        let files = branch.changed.iter().map(file).collect();
        self.repo.edit_pull(self.number, |_, pull| {
            (pull.changed_files, pull.files) = (changed_files, files)
        });
        Ok(())
    }

    fn force_push(&mut self) -> io::Result<()> {
        let before = self.project.pulls.remove(&self.number).and_then(|branch| branch.tip);
        self.repo.edit_pull(self.number, |_, pull| {
            (pull.commits, pull.additions, pull.deletions) = (Vec::new(), 0, 0);
        });
        self.push(None)?;
        let after = self.repo.pull(self.number).map(|pull| pull.head_sha.clone());
        self.event(EventType::HeadRefForcePushed, |it| {
            (it.previous_value, it.value) = (before, after)
        });
        Ok(())
    }

    fn review(&mut self, user: User, state: &'static str) {
        let number = self.number;
        self.repo.edit_pull(number, |_, pull| pull.requested_reviewers.retain(|it| *it != user));
        self.repo.add_review(number, |it| {
            (it.author, it.state, it.body) = (Some(user.clone()), state, String::new());
        });
        if state != "APPROVED" {
            self.repo.add_review_comment(number, |it| {
                (it.author, it.body, it.path) = (Some(user), REMARKS[0].into(), PATHS[0].into());
            });
        }
    }

    fn merge(&mut self) -> io::Result<()> {
        let changed = self.project.pulls.remove(&self.number).unwrap_or_default().changed;
        let message = format!("{} (#{})", self.title(), self.number);
        let commit = draft(&self.author(), self.now, message, self.project.main.tip.clone());
        let sha = Some(self.import.commit("refs/heads/main", &commit, &changed)?);
        self.import.set_branch(&head_ref(self.number), None)?;
        self.project.main.tip.clone_from(&sha);
        self.project.main.files.extend(changed);
        self.repo.merge_pull(self.number);
        self.repo.edit_pull(self.number, |issue, pull| {
            (pull.merge_commit_sha, pull.merged_by) = (sha.clone(), issue.author.clone());
        });
        self.event(EventType::Merged, |it| it.commit_sha = sha);
        self.record_state(EventType::Closed, "COMPLETED");
        Ok(())
    }

    fn deploy(&mut self, environment: &str, outcome: &'static str) {
        let sha = self.project.main.tip.clone().unwrap_or_default();
        let id = self.repo.add_deployment(|it| {
            (it.environment, it.original_environment) = (environment.into(), environment.into());
            (it.sha, it.production_environment) = (sha, environment == "production");
            it.creator = Some(User::named("deployer[bot]"));
        });
        self.repo.add_deployment_status(id, |it| it.state = "IN_PROGRESS");
        self.repo
            .at(self.now + DEPLOYING_SECONDS)
            .add_deployment_status(id, |it| it.state = outcome);
    }

    /// Pulls have none.
    fn move_card(&mut self, status: &str) {
        let Some(issue) = self.repo.numbered(self.number, false) else { return };
        let before = board::status(issue).map(str::to_owned);
        self.event(EventType::ProjectV2ItemStatusChanged, |it| {
            (it.previous_value, it.value) = (before, Some(status.into()));
        });
    }

    fn record_state(&mut self, event_type: EventType, reason: &'static str) {
        let reason = self.repo.pull(self.number).is_none().then_some(reason);
        self.repo.edit_issue(self.number, |it| it.state_reason = reason.map(str::to_lowercase));
        self.event(event_type, |it| (it.state_reason, it.commit_sha) = (reason, None));
    }

    fn event(&mut self, event_type: EventType, adjust: impl FnOnce(&mut Event)) {
        let actor = Some(self.author());
        self.repo.add_event(self.number, event_type, |event| {
            event.actor = actor;
            adjust(event);
        });
    }

    fn author(&self) -> User {
        self.repo.issue(self.number).and_then(|it| it.author.clone()).unwrap_or_default()
    }

    fn title(&self) -> String {
        self.repo.issue(self.number).map(|it| it.title.clone()).unwrap_or_default()
    }

    fn roll(&self, salt: u64) -> u64 {
        digest::shuffled(self.now.cast_unsigned() + self.number, salt)
    }
}

fn head_ref(number: u64) -> String {
    format!("change-{number}")
}

fn draft(user: &User, date: Time, message: String, parent: Option<String>) -> Commit {
    let email = match user.account_type {
        "Bot" => format!("{}+{}@users.noreply.github.com", user.id, user.login),
        _ => format!("{}@example.com", user.login),
    };
    let account = Account::Linked(user.clone());
    let author = Signature { name: user.login.clone(), email, date, account };
    let parents = Vec::from_iter(parent);
    Commit { message, parents, committer: author.clone(), author, ..Commit::default() }
}
