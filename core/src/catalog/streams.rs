//! What Airbyte and Meltano call a kind's rows, where that is not its table's name.

const STREAMS: &[(&str, &[&str])] = &[
    ("-/members", &["users", "organization_members"]),
    ("-/profile", &["organizations"]),
    ("-/projects", &["projects_v2"]),
    ("-/projects/fields", &["project_field_configurations"]),
    ("-/projects/items", &["project_items"]),
    ("-/repos", &["repositories"]),
    ("-/teams/members", &["team_members", "team_memberships", "team_roles"]),
    ("actions/jobs", &["workflow_jobs", "workflow_run_jobs"]),
    ("actions/runs", &["workflow_runs"]),
    ("actions/workflows", &["workflows"]),
    ("commits/comments", &["commit_comments"]),
    ("commits/files", &["commit_diffs"]),
    ("contributors", &["anonymous_contributors"]),
    ("deployments/statuses", &["deployment_statuses"]),
    ("discussions/categories", &["discussion_categories"]),
    ("discussions/comments", &["discussion_comments", "discussion_comment_replies"]),
    ("issues/comments", &["comments", "issue_comments"]),
    ("issues/events", &["issue_events"]),
    ("issues/timeline", &["issue_timeline_events"]),
    ("labels", &["issue_labels"]),
    ("milestones", &["issue_milestones"]),
    ("properties/values", &["custom_properties"]),
    ("pulls", &["pull_requests"]),
    ("pulls/comments", &["review_comments"]),
    ("pulls/commits", &["pull_request_commits"]),
    ("pulls/commits/files", &["pull_request_commit_diffs"]),
    ("pulls/files", &["pull_request_diffs"]),
    ("pulls/reviews", &["reviews"]),
    ("pulls/stats", &["pull_request_stats"]),
    (
        "reactions",
        &[
            "issue_reactions",
            "issue_comment_reactions",
            "pull_request_comment_reactions",
            "review_comment_reactions",
        ],
    ),
    ("stargazers", &["stargazers_rest"]),
    ("traffic/paths", &["traffic_referral_paths"]),
    ("traffic/views", &["traffic_pageviews"]),
];

/// The name of the kind that has the stream's rows.
pub(super) fn kind_of(stream: &str) -> Option<&'static str> {
    STREAMS.iter().find(|(_, streams)| streams.contains(&stream)).map(|(kind, _)| *kind)
}

#[cfg(test)]
mod tests {
    use crate::Kind;

    #[test]
    fn each_stream_in_the_manual_leads_to_its_kind() {
        let manual = include_str!("../../../docs/migrating.md");
        let table = manual.split("\n### ").find(|it| it.starts_with("Streams that have a kind"));
        let names = |cell: &'static str| cell.split('`').skip(1).step_by(2);
        let rows = table.unwrap().lines().map(|line| Vec::from_iter(line.split('|')));
        let mut streams = 0;
        for cells in rows.filter(|cells| cells.len() > 3) {
            for stream in names(cells[1]).chain(names(cells[2])) {
                let kind = names(cells[3]).next().unwrap();
                match Kind::named(stream) {
                    Ok(found) => assert!(cells[3].contains(found.name()), "{stream}"),
                    Err(error) => {
                        assert!(error.to_string().contains(&format!("mean '{kind}'?")), "{error}")
                    }
                }
                streams += 1;
            }
        }
        assert!(streams > 50);
    }
}
