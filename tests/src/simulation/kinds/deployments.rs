//! Deployments and their statuses, which like runs are listed by creation and change later.

use fake_github::{Kind, Repo, RepoMut};

use super::{Change, Edit, Subject, change, timed_truth, with_lookback};

pub(super) static DEPLOYMENTS: Subject = Subject {
    name: "deployments",
    marker: "description",
    times: &["updated_at", "created_at"],
    truth: |repo| timed_truth(repo, Kind::Deployments, 2),
    changes: &[
        change("deployment made", |it| it.add(Kind::Deployments)),
        change("deployments tied over a page", |it| {
            it.more_than_a_page(|it| it.add(Kind::Deployments))
        }),
        change("deployment edited", |it| recent(it, |repo, id| repo.edit_deployment(id, |_| {}))),
        DELETED,
    ],
    options: with_lookback,
    ..Subject::PLAIN
};

pub(super) static STATUSES: Subject = Subject {
    name: "deployments/statuses",
    key: "node_id",
    marker: "description",
    times: &["created_at", "updated_at"],
    needs_credential: true,
    truth: |repo| timed_truth(repo, Kind::DeploymentStatuses, 2),
    changes: &[
        change("status posted", |it| {
            (it.rng.bool().then(|| recent(it, succeed)).flatten()).or_else(|| deploy(it))
        }),
        change("statuses posted over a page", |it| {
            let count = it.scenario.per_page.min(20) + it.rng.usize(1..=4);
            recent(it, |repo, id| (0..count).all(|_| succeed(repo, id)))
        }),
        change("deployment made with no status", |it| it.add(Kind::Deployments)),
        change("deployments tied over a page", |it| it.more_than_a_page(deploy)),
        change("deployment ended quietly", |it| recent(it, end)),
        change("deployment ended beyond the lookback", |it| {
            let old = it.beyond_the_lookback()?;
            it.any_of(
                Kind::Deployments,
                |repo, row| old.contains(&row.created_at) && has_never_ended(repo, row.handle),
                end,
            )
        }),
        DELETED,
    ],
    options: with_lookback,
    ..Subject::PLAIN
};

const DELETED: Change = change("deployments deleted", |it| {
    it.several(|it| {
        it.any_of(Kind::Deployments, |_, _| true, |repo, id| repo.delete_deployment(id))
    })
});

/// Changes a deployment within the lookback.
fn recent(edit: &mut Edit<'_>, change: impl FnOnce(&mut RepoMut<'_>, u64) -> bool) -> Option<()> {
    let oldest = edit.oldest_to_change();
    edit.any_of(Kind::Deployments, |_, row| row.created_at >= oldest, change)
}

fn deploy(edit: &mut Edit<'_>) -> Option<()> {
    let id = edit.repo.add_deployment(|_| {});
    succeed(&mut edit.repo, id).then_some(())
}

fn succeed(repo: &mut RepoMut<'_>, id: u64) -> bool {
    repo.add_deployment_status(id, |_| {}).is_some()
}

fn end(repo: &mut RepoMut<'_>, id: u64) -> bool {
    repo.add_deployment_status_quietly(id, |status| status.state = "INACTIVE").is_some()
}

fn has_never_ended(repo: &Repo, id: u64) -> bool {
    repo.deployment(id).unwrap().statuses.iter().all(|status| status.state == "SUCCESS")
}
