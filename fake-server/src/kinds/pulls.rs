//! What is under a pull, its timeline aside.

use super::{Entry, Kind, Row};
use crate::data::{AWKWARD_TEXT, BOT};
use crate::{Account, Issue, Pull, Repo, RepoMut, User, node_id};

kinds!(
    Reviews("pulls/reviews") = Entry::of_repo(
        |repo| under_pulls(repo, |_, pull| &pull.reviews, |it| row!(it.body)),
        |it| it.under(RepoMut::a_pull, |it, pull| it.add_review(pull, |_| {})),
    ),
    ReviewComments("pulls/comments") = Entry::of_repo(
        |repo| repo.review_comments.map(|it| row!(it.body).under(it.pull_number)),
        |it| it.under(RepoMut::a_pull, |it, pull| it.add_review_comment(pull, |_| {})),
    ),
    Conversation("pulls/conversation") = Entry::of_repo(
        |repo| under_pulls(repo, |issue, _| repo.conversation(issue), |it| row!(it.body)),
        |it| it.under(RepoMut::a_pull, |it, pull| it.add_comment(pull, |_| {})),
    ),
    PullCommits("pulls/commits") = Entry::of_repo(
        |repo| under_pulls(
            repo,
            |_, pull| &pull.commits,
            |it| Row::new(0, it.author.date, 0, &it.message).keyed(&it.sha)
        ),
        |it| it.under(RepoMut::a_pull, |it, pull| it.add_pull_commit(pull, |_| {})),
    ),
    PullStats("pulls/stats") = Entry::of_repo(
        |repo| repo.issues.flat_map(|it| {
            let additions = it.pull.as_ref()?.additions.to_string();
            Some(Row::new(it.number, it.created_at, it.updated_at, &additions))
        }),
        |it| it.add(Kind::Pulls),
    ),
    PullFiles("pulls/files") = Entry::of_repo(
        |repo| under_pulls(repo, |_, pull| &pull.files, |it| Row::named(&it.path, it.additions)),
        |it| it.under(RepoMut::a_pull, |it, pull| it.add_pull_file(pull, |_| {})),
    ),
    Threads("pulls/threads") = Entry::of_repo(
        |repo| under_pulls(
            repo,
            |issue, _| repo.threads(issue),
            |it| Row::plain(it[0].id, &it[0].path).keyed(node_id("PRRT", it[0].id))
        ),
        |it| it.add(Kind::ReviewComments),
    ),
    ClosingIssues("pulls/closing-issues") = Entry::of_repo(
        |repo| under_pulls(repo, |_, pull| repo.closed_by(pull), |it| Row::plain(it.id, it.number)),
        |it| {
            let (pull, issue) = (it.a_pull(), it.add_issue(|_| {}));
            it.edit_pull(pull, |_, pull| pull.closes.push(issue));
        },
    ),
);

fn under_pulls<'a, C: IntoIterator>(
    repo: &'a Repo,
    children: impl Fn(&'a Issue, &'a Pull) -> C,
    row: impl Fn(C::Item) -> Row,
) -> Vec<Row> {
    repo.issues.flat_map(|issue| {
        let children = issue.pull.as_ref().map(|pull| children(issue, pull));
        children.into_iter().flatten().map(|it| row(it).of(issue))
    })
}

pub(crate) fn sample_commits(repo: &mut RepoMut, pull: u64) {
    repo.add_pull_commit(pull, |commit| commit.verified = true);
    repo.add_pull_commit(pull, |commit| {
        (commit.author.account, commit.committer.account) = (Account::Unlinked, Account::Blank);
        (commit.message, commit.utc_offset, commit.changed_files) =
            (AWKWARD_TEXT.into(), 19_800, None);
    });
    let main = repo.log("main")[0].sha.clone();
    repo.add_pull_commit(pull, |commit| {
        commit.parents.push(main);
        commit.author.account = Account::Linked(User::named(BOT));
        commit.signature_flaw = Some("UNKNOWN_KEY");
    });
}

pub(crate) fn sample_reviews(repo: &mut RepoMut, pull: u64) {
    repo.add_review(pull, |_| {});
    repo.add_review(pull, |review| review.state = "PENDING");
    repo.add_review(pull, |review| {
        (review.author, review.commit_sha, review.body) = (None, None, String::new())
    });
    repo.add_review(pull, |review| {
        (review.state, review.author, review.body) =
            ("COMMENTED", Some(User::named(BOT)), AWKWARD_TEXT.into());
    });
    repo.add_review(pull, |review| review.author = Some(User::of_type("Mannequin", "user30")));
    repo.add_review(pull, |review| {
        review.author = Some(User::of_type("EnterpriseUserAccount", "user31"))
    });
    if let Some(id) = repo.add_review(pull, |review| review.state = "CHANGES_REQUESTED") {
        repo.dismiss_review_quietly(pull, id);
    }
    repo.edit_pull_quietly(pull, |_, pull| {
        (pull.review_decision, pull.closes) = (Some("APPROVED"), vec![1, 2, 3])
    });
}

pub(crate) fn sample_review_comments(repo: &mut RepoMut, pull: u64) {
    let first = repo.add_review_comment(pull, |comment| {
        (comment.start_line, comment.original_start_line, comment.reactions) =
            (Some(1), Some(1), 2);
        comment.resolved_by = Some(User::numbered(1));
    });
    repo.add_review_comment(pull, |comment| {
        (comment.in_reply_to_id, comment.author) = (first, Some(User::named(BOT)))
    });
    repo.add_review_comment(pull, |comment| {
        (comment.line, comment.author, comment.body) = (None, None, AWKWARD_TEXT.into())
    });
    repo.add_review_comment(pull, |comment| {
        (comment.line, comment.original_line, comment.review_id) = (None, None, None)
    });
}
