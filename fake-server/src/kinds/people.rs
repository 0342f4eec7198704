//! Members, teams, collaborators and stargazers.

use serde_json::json;

use super::{Entry, Kind, Paging, Row};
use crate::{OwnerMut, RepoMut, Team, User, node_id};

kinds!(
    Teams("teams") = Entry::of_repo(
        |repo| teams(&repo.teams),
        |it| it.named("team", |it, slug| it.add_team(&slug, |_| {})),
    )
    .served("administration", Paging::Numbered),
    Collaborators("collaborators") = Entry::of_repo(
        |repo| (repo.settings.collaborators.iter())
            .map(|it| Row::plain(User::named(it).id, it))
            .collect(),
        |it| it.named("user", |it, login| it.settings.collaborators.push(login)),
    )
    .served("metadata", Paging::Numbered)
    .to_pushers("Must have push access to view repository collaborators."),
    Stargazers("stargazers") = Entry::of_repo(
        |repo| repo.stargazers.map(|it| Row::new(
            it.user.id,
            it.starred_at,
            it.starred_at,
            &it.user.login
        )),
        |it| it.named("user", |it, login| it.star(User::named(&login))),
    ),
    Members("-/members") = Entry::of_owner(|_, owner| {
        (owner.members.iter())
            .map(|it| Row::new(it.user.id, it.created_at, it.updated_at, &it.name))
            .collect()
    }),
    OwnerTeams("-/teams") =
        Entry::of_owner(|_, owner| teams(&owner.teams)).served("members", Paging::Numbered),
    TeamMembers("-/teams/members") = Entry::of_owner(|_, owner| {
        let members = owner.teams.iter().flat_map(|it| owner.members_of(it));
        members.map(|(user, role)| Row::plain(user.id, role.to_lowercase())).collect()
    }),
    Contributors("contributors") = Entry::stored("/login", "/contributions", |new| json!({
        "id": new.user.id, "login": new.user.login, "type": "User", "name": new.name,
        "contributions": 7,
    }))
    .served("metadata", Paging::Numbered),
    Profile("-/profile") =
        Entry::of_owner(|_, owner| vec![Row::plain(owner.account.id, &owner.account.login)]),
    OutsideCollaborators("-/outside-collaborators") = Entry::stored("/id", "/login", |new| new
        .account())
    .served("members", Paging::Numbered)
    .at("outside_collaborators"),
    Invitations("-/invitations") = Entry::stored("/id", "/email", |new| json!({
        "id": new.id, "login": new.user.login, "email": format!("{}@example.com", new.user.login),
        "role": "direct_member", "invitation_source": "member", "team_count": 1,
        "inviter": User::numbered(0).to_json(), "created_at": new.now,
    }))
    .served("members", Paging::Numbered),
    Identities("-/identities") = Entry::stored("/guid", "/samlIdentity/username", |new| json!({
        "id": node_id("EI", new.id), "guid": format!("{:032x}", new.id),
        "user": { "login": new.user.login },
        "samlIdentity": {
            "nameId": format!("{}@example.com", new.name), "username": new.name,
            "givenName": "User", "familyName": new.name, "groups": ["staff"],
        },
    })),
);

fn teams(teams: &[Team]) -> Vec<Row> {
    teams.iter().map(|it| Row::new(it.account().id, 0, 0, &it.description)).collect()
}

pub(crate) fn sample(repo: &mut RepoMut) {
    repo.add_team("maintainers", |team| team.parent = Some("staff".into()));
    for user in (0..3).map(User::numbered) {
        repo.settings.collaborators.push(user.login.clone());
        repo.star(user);
    }
}

pub(crate) fn sample_organization(owner: &mut OwnerMut) {
    for number in 0..20 {
        owner.add_member(&User::numbered(number).login, |member| match number {
            0 => (member.role, member.company) = ("ADMIN", Some("Sample Company".into())),
            1 => (member.name, member.email) = (None, None),
            _ => {}
        });
    }
    owner.members[0].location = Some("Lisbon".into());
    let members = |roles: &[(u64, &'static str)]| {
        roles.iter().map(|(number, role)| (User::numbered(*number), *role)).collect()
    };
    owner.add_team("staff", |team| team.members = members(&[(0, "MAINTAINER"), (1, "MEMBER")]));
    owner.add_team("maintainers", |team| {
        team.parent = Some("staff".into());
        team.members = members(&[(1, "MAINTAINER"), (2, "MEMBER"), (3, "MEMBER")]);
    });
    owner.add_team("security", |team| (team.is_secret, team.description) = (true, None));
}
