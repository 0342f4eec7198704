//! An owner's repositories, which GitHub lists in a different place for each kind of owner and
//! credential.

use serde::Deserialize;

use super::newest_first::{BY_CREATION, last_page_first};
use super::pager::{Items, Pager};
use crate::decode::{RepoRef, Wrapper};
use crate::error::{RefusalKind, Result};
use crate::github::{Credential, Request};
use crate::scan::Scan;

const INSTALLATION: Wrapper = Wrapper { list: "repositories", total: "total_count" };

#[derive(Deserialize)]
struct Account {
    id: u64,
    login: String,
    r#type: String,
}

pub(super) async fn read(scan: &mut Scan<'_>) -> Result<()> {
    let (session, api) = (scan.session, scan.session.api());
    // Asked for, not guessed from a 404: a person's list of an organization has only its public part.
    let owner: Account =
        session.json(Request::get(api.join(["users", &session.config.owner]))).await?;
    let public = (vec!["users", &owner.login, "repos"], ("type", "owner"), None);
    let of_user = |affiliation| (vec!["user", "repos"], ("affiliation", affiliation), None);
    let installed = (vec!["installation", "repositories"], ("type", "all"), Some(INSTALLATION));
    // Rows of other owners, and those that two lists share, are dropped on delivery.
    let lists = match &session.shared.config.credential {
        _ if owner.r#type == "Organization" => {
            vec![(vec!["orgs", &owner.login, "repos"], ("type", "all"), None)]
        }
        Credential::Anonymous => vec![public],
        Credential::App(_) => vec![installed],
        Credential::Token(_) => {
            match session.json::<Account>(Request::get(api.join(["user"]))).await {
                Ok(user) if user.id == owner.id => vec![of_user("owner")],
                Ok(_) => vec![public, of_user("collaborator")],
                // A token from an App or from Actions belongs to no user.
                Err(error)
                    if error.is(&RefusalKind::Forbidden)
                        || error.refusal().is_some_and(|it| {
                            matches!(it.cause, RefusalKind::MissingPermission(_))
                        }) =>
                {
                    vec![installed, public]
                }
                Err(error) => return Err(error),
            }
        }
    };
    scan.adopt(RepoRef { id: owner.id, full_name: owner.login.clone() })?;
    for (path, filter, wrapper) in lists {
        let mut url = api.join(path);
        url.query_pairs_mut().extend_pairs([filter]).extend_pairs(BY_CREATION);
        last_page_first(
            scan,
            Pager::new(url, Items { wrapper, ..scan.items() }, scan.plan.per_page),
        )
        .await?;
    }
    Ok(())
}
