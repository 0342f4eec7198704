//! The addresses in a history, and the accounts that GitHub matches to them.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Deserialize;
use serde_json::json;

use super::{Origin, rows};
use crate::decode::{BatchBuilder, ColumnSource, GitField};
use crate::error::{QueryFault, Result};
use crate::git::{Id, Repository, Summary};
use crate::github::{Answer, Request, Response};
use crate::scan::{Coverage, Scan};

const ADDRESSES_PER_QUERY: usize = 100;

struct Author {
    newest: Summary,
    commits: i64,
}

#[derive(Deserialize)]
struct Data {
    root: Option<HashMap<String, Option<Sample>>>,
}

#[derive(Deserialize)]
struct Sample {
    author: Option<Identity>,
}

#[derive(Deserialize)]
struct Identity {
    user: Option<Account>,
}

#[derive(Deserialize)]
struct Account {
    login: String,
    id: Option<i64>,
}

pub(super) async fn read(scan: &mut Scan<'_>, origin: &mut Origin, tips: &[Id]) -> Result<()> {
    let mut batch = BatchBuilder::new(&scan.plan.decoder);
    if scan.checkpoint.tips != tips
        && let Some(clone) = origin.fetch(scan, tips).await?
    {
        let changed = changed_addresses(scan, origin, &clone, tips).await?;
        let mut authors = authors(&clone, tips).await?;
        authors.retain(|Author { newest, .. }| {
            changed.as_ref().is_none_or(|changed| changed.contains(&newest.author_email))
                && scan.admit_times(newest.committed_at, None)
        });
        let mut rest = &authors[..];
        while !rest.is_empty() {
            let accounts = accounts(scan, rest).await?;
            for (author, account) in rest.iter().zip(&accounts) {
                batch.push(|column| match column.source {
                    ColumnSource::Git(GitField::AuthorLogin) => {
                        account.as_ref().map(|it| &it.login).into()
                    }
                    ColumnSource::Git(GitField::AuthorId) => {
                        account.as_ref().and_then(|it| it.id).into()
                    }
                    ColumnSource::Git(GitField::Commits) => author.commits.into(),
                    ColumnSource::Git(field) => rows::of_summary(&author.newest, field),
                    _ => rows::of_repo(scan, column),
                });
            }
            rest = &rest[accounts.len()..];
            scan.send_ahead(batch.take()?).await?;
        }
    }
    scan.checkpoint.tips = tips.to_vec();
    scan.send(batch.take()?, Coverage::default()).await
}

async fn authors(clone: &Repository, tips: &[Id]) -> Result<Vec<Author>> {
    let mut authors = BTreeMap::new();
    let count = |commit: Summary| {
        let author = authors
            .entry(commit.author_email.clone())
            .or_insert_with(|| Author { newest: commit.clone(), commits: 0 });
        author.commits += 1;
        if (commit.committed_at, commit.id) > (author.newest.committed_at, author.newest.id) {
            author.newest = commit;
        }
    };
    clone.walk(tips, &[], count).await?;
    Ok(authors.into_values().collect())
}

/// Those that have gained or lost a commit since a feed's last run. None if any may have.
async fn changed_addresses(
    scan: &Scan<'_>,
    origin: &mut Origin,
    clone: &Repository,
    tips: &[Id],
) -> Result<Option<HashSet<String>>> {
    let before = &scan.checkpoint.tips;
    if before.is_empty() || origin.recall(scan, before).await? != *before {
        return Ok(None);
    }
    let mut changed = HashSet::new();
    for (reaching, other) in [(tips, &before[..]), (before, tips)] {
        clone.walk(reaching, other, |commit| _ = changed.insert(commit.author_email)).await?;
    }
    Ok(Some(changed))
}

/// For as many of the first `authors` as one query serves, and at least one.
async fn accounts(scan: &Scan<'_>, authors: &[Author]) -> Result<Vec<Option<Account>>> {
    let count = |shrink_level: u32| (ADDRESSES_PER_QUERY >> shrink_level).clamp(1, authors.len());
    if !rows::wants(scan.plan, &[GitField::AuthorLogin, GitField::AuthorId]) {
        return Ok((0..count(0)).map(|_| None).collect());
    }
    let (owner, name) = scan.names();
    let request = |shrink_level| {
        let sample = |n: usize| format!(r#"c{n}:object(oid:"{}"){{...By}} "#, authors[n].newest.id);
        let samples: String = (0..count(shrink_level)).map(sample).collect();
        let query = format!(
            "query($owner:String!,$name:String!){{root:repository(owner:$owner,name:$name)\
             {{{samples}}} rateLimit{{cost}}}}fragment By on Commit{{author{{user{{login id:databaseId}}}}}}"
        );
        Request::graphql(scan.session.api(), &query, &json!({"owner": owner, "name": name}))
    };
    let decode = |response: Response, shrink_level| {
        let answer = Answer::of(&response, scan.session, false)?;
        let Data { root } = serde_json::from_str(answer.data)?;
        let mut samples = root.ok_or_else(|| answer.null_at(&["root".into()]))?;
        if let Some(problem) = answer.problems.iter().find(|it| it.fault() != QueryFault::NotFound)
        {
            scan.warn_once("accounts", format_args!("some accounts are null: {}", problem.message));
            scan.note_partial(&problem.message);
        }
        Ok((0..count(shrink_level))
            .map(|n| samples.remove(&format!("c{n}"))??.author?.user)
            .collect())
    };
    scan.session.send(request, decode).await
}
