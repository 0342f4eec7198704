//! Discussions and their comments.

use serde_json::json;

use super::{Entry, Kind, Row};
use crate::data::AWKWARD_TEXT;
use crate::{Discussion, RepoMut, User, node_id};

kinds!(
    Discussions("discussions") = Entry::of_repo(
        |repo| repo.discussions.map(|it| Row::new(
            it.number,
            it.created_at,
            it.updated_at,
            &it.title
        )
        .keyed(it.id)),
        |it| _ = it.add_discussion(|_| {}),
    ),
    DiscussionComments("discussions/comments") = Entry::of_repo(
        |repo| repo.discussions.flat_map(comments),
        |it| {
            let number = it.discussions.last_key().unwrap_or_else(|| it.add_discussion(|_| {}));
            it.add_discussion_comment(number, |_| {});
        },
    ),
    Categories("discussions/categories") = Entry::stored("/id", "/name", |new| json!({
        "id": node_id("DIC", new.id), "name": new.name, "slug": new.name.to_lowercase(),
        "description": "Ask for help", "emoji": ":pray:", "isAnswerable": true,
        "createdAt": new.now, "updatedAt": new.now,
    })),
);

fn comments(of: &Discussion) -> impl Iterator<Item = Row> {
    of.comments
        .iter()
        .map(|it| Row::new(it.id, it.created_at, of.updated_at, &it.body).under(of.number))
}

pub(crate) fn sample(repo: &mut RepoMut) {
    let answered = repo.add_discussion(|it| it.labels = vec!["bug".into()]);
    let answer = repo.add_discussion_comment(answered, |it| it.body = AWKWARD_TEXT.into());
    let deleted = repo.add_discussion_comment(answered, |it| {
        (it.author, it.body, it.deleted_at) = (None, String::new(), Some(it.created_at));
    });
    for reply_to in [answer, answer, answer, deleted, None] {
        repo.add_discussion_comment(answered, |it| it.reply_to = reply_to);
    }
    repo.edit_discussion(answered, |it| it.answer = answer.map(|id| (id, it.updated_at)));
    repo.close_discussion(answered);
    repo.add_discussion(|it| it.author = None);
    repo.add_discussion(|it| it.author = Some(User::named("helper[bot]")));
}
