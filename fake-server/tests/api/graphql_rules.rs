//! Which queries are refused, what the others cost, and how they fail.

use fake_github::{
    Caller, Config, Fault, GraphqlConfig, GraphqlFault, HOUR, Kind, Resource, Secondary, TOKEN,
};
use serde_json::{Value, json};

use crate::client::*;

const PULLS: &str = "pullRequests(first: 4) { nodes { number reviews(first: 10) { totalCount } } }";

#[test]
fn invalid_queries_get_a_code_and_no_type() {
    let server = server_with(&[], 0);
    let events = |selection| {
        on_repo(&format!(
            "issue(number: 1) {{ timelineItems(first: 1) {{ nodes {{ {selection} }} }} }}"
        ))
    };
    for (text, code) in [
        (on_repo("nothing"), "undefinedField"),
        (on_repo("name: id name"), "fieldConflict"),
        (on_repo("issues(colour: 1) { totalCount }"), "argumentNotAccepted"),
        (events("... on NoEvent { id }"), "undefinedType"),
        (events("... on MergedEvent { id }"), "cannotSpreadFragment"),
        (format!("query($unused: Int) {}", on_repo("id")), "variableNotUsed"),
    ] {
        let response = query(&server, &text);
        assert_eq!(response.error()["extensions"]["code"], code, "{text}");
        assert_eq!((response.error().get("type"), response.json().get("data")), (None, None));
    }
    assert!(query(&server, "{").error()["message"].is_string());
    let text = "query($id: ID!) { node(id: $id) { id } }";
    assert!(query(&server, text).error()["message"].as_str().unwrap().contains("id"));
    assert_eq!(try_query(&server, None, &on_repo("id"), Value::Null).unwrap().status, 401);
    assert_eq!(server.state().traffic.points, 0);
}

#[test]
fn pages_nodes_and_ids_are_bounded() {
    let server = server_with(&[], 0);
    let deep = "pullRequests(first: 100) { nodes { commits(first: 100) { nodes { commit { parents(first: 49) { totalCount } } } } } }";
    let ids = json!(vec!["x"; 101]);
    for (text, error_type) in [
        (on_repo("issues { nodes { id } }"), "MISSING_PAGINATION_BOUNDARIES"),
        (on_repo("issues(first: 101) { totalCount }"), "EXCESSIVE_PAGINATION"),
        (on_repo("issues(first: 0) { totalCount }"), "EXCESSIVE_PAGINATION"),
        (on_repo(deep), "MAX_NODE_LIMIT_EXCEEDED"),
        (format!("{{ nodes(ids: {ids}) {{ id }} }}"), "ARGUMENT_LIMIT"),
    ] {
        assert_eq!(query(&server, &text).error()["type"], error_type, "{text}");
    }
    query(&server, &on_repo(&deep.replace("49", "48"))).data();
}

#[test]
fn points_follow_the_formula_and_have_their_own_budget() {
    let server = server_with(&[Kind::Pulls], 1);
    let text = r#"query($n: Int) { rateLimit { cost remaining } repository(owner: "acme", name: "app") {
        pullRequests(first: $n) { nodes { reviews { totalCount } ...commits } } } }
        fragment commits on PullRequest { commits(first: 20) { nodes { commit { parents(first: 2) { totalCount } } } } }"#;
    let response = query_with(&server, text, json!({ "n": 50 }));
    assert_eq!(response.data()["rateLimit"], json!({ "cost": 11, "remaining": 4989 }));
    assert_eq!(
        (response.header("x-ratelimit-resource"), response.header("x-ratelimit-used")),
        (Some("graphql"), Some("11"))
    );
    let resources = &get(&format!("{}/rate_limit", server.url())).json()["resources"];
    assert_eq!(
        (&resources["graphql"]["used"], &resources["core"]["used"]),
        (&json!(11), &json!(0))
    );
    let traffic = &server.state().traffic;
    let recorded = traffic.records[0].request.graphql.as_ref().unwrap();
    assert_eq!((traffic.queries, traffic.points, traffic.records[0].points), (1, 11, 11));
    assert_eq!((recorded.query.as_str(), &recorded.variables), (text, &json!({ "n": 50 })));
}

#[test]
fn a_spent_budget_is_a_200_and_leaves_rest_open() {
    let server = server_with(&[], 0);
    let ask = || query(&server, &on_repo("id"));
    server.state().set_remaining_of(&Caller::fixture_user(), Resource::Graphql, 1);
    assert_eq!(ask().header("x-ratelimit-remaining"), Some("0"));
    assert_eq!(list(&server, "issues").status, 200);
    assert_eq!(server.state().traffic.while_limited, 0);
    assert_eq!(ask().error()["type"], "RATE_LIMITED");
    assert_eq!(server.state().traffic.while_limited, 1);

    server.state().clock.advance(HOUR);
    ask().data();
    server.state().config.graphql.limit_type = "RATE_LIMIT";
    server.state().queue_fault(Fault::PrimaryLimit { status: 403, reset_in: 5 });
    assert_eq!(ask().error()["type"], "RATE_LIMIT");
    server.state().clock.advance(5);
    server.state().queue_fault(Fault::SecondaryLimit { status: 403, form: Secondary::Message });
    assert_eq!(ask().status, 403);
    list(&server, "issues");
    assert_eq!(server.state().traffic.while_limited, 2);
}

#[test]
fn heavy_queries_time_out() {
    let server = server_with(&[Kind::Pulls], 4);
    let ask_with = |fault: Fault| {
        server.state().queue_fault(fault);
        query(&server, &on_repo(PULLS))
    };
    ask_with(GraphqlFault::TimeOut { above_nodes: 44, status: 504, html: true }.into()).data();
    let page = ask_with(GraphqlFault::TimeOut { above_nodes: 43, status: 504, html: true }.into());
    assert_eq!((page.status, page.body[0]), (504, b'<'));
    assert_eq!(server.state().traffic.points, 3);
    ask_with(Fault::TimeOutAbove { per_page: 4, status: 502 }).data();
    assert_eq!(ask_with(Fault::TimeOutAbove { per_page: 3, status: 502 }).status, 502);

    server.state().config.graphql.time_out_above_nodes = 43;
    let response = query(&server, &on_repo(PULLS));
    assert_eq!((response.status, response.json().get("data")), (502, Some(&Value::Null)));
}

#[test]
fn partial_data_has_an_error_at_each_null() {
    let server = server_with(&[Kind::Pulls], 4);
    let ask_with = |fault: GraphqlFault| {
        server.state().queue_fault(fault);
        let response = query(&server, &on_repo(PULLS));
        (response.json()["data"]["repository"]["pullRequests"]["nodes"].take(), response.error())
    };
    let (nodes, error) = ask_with(GraphqlFault::ResourceLimits { above_nodes: 10 });
    assert_eq!(
        (each(&nodes, "/number"), &error["type"]),
        (json!([1, 2, null, null]), &json!("RESOURCE_LIMITS_EXCEEDED"))
    );

    let (nodes, error) =
        ask_with(GraphqlFault::NullConnection { field: "reviews", error_type: None });
    assert_eq!(each(&nodes, "/reviews/totalCount"), json!([null, 0, 0, 0]));
    assert_eq!(
        (&error["path"], error.get("type")),
        (&json!(["repository", "pullRequests", "nodes", 0, "reviews"]), None)
    );

    let (nodes, error) =
        ask_with(GraphqlFault::NullNode { field: "pullRequests", error_type: Some("INTERNAL") });
    assert_eq!(
        (each(&nodes, "/number"), &error["type"]),
        (json!([null, 2, 3, 4]), &json!("INTERNAL"))
    );

    server.state().queue_fault(Fault::CutBody);
    assert!(try_query(&server, Some(TOKEN), &on_repo(PULLS), Value::Null).is_err());
}

#[test]
fn an_older_enterprise_server_lacks_newer_names() {
    let graphql = GraphqlConfig { older_schema: true, ..GraphqlConfig::default() };
    let server = start(Config { graphql, ..Config::enterprise() }, &[], 0);
    server.state().add_sample();
    let text = r#"{ rateLimit { cost } gone: __type(name: "IssueFieldAddedEvent") { kind }
        __type(name: "RequestedReviewer") { possibleTypes { name } }
        repository(owner: "sample", name: "repo") { pullRequest(number: 6) { timelineItems(first: 100) {
            nodes { ... on ReviewRequestedEvent { requestedReviewer { __typename } } } } } } }"#;
    let data = query(&server, text).data();
    assert_eq!((&data["rateLimit"], &data["gone"]), (&Value::Null, &Value::Null));
    assert_eq!(
        each(&data["__type"]["possibleTypes"], "/name"),
        json!(["Bot", "Mannequin", "Team", "User"])
    );

    let error = query(&server, &on_repo("pullRequest(number: 1) { totalCommentsCount }")).error();
    assert_eq!(error["message"], "Field 'totalCommentsCount' doesn't exist on type 'PullRequest'");
    assert_eq!(error["extensions"]["fieldName"], "totalCommentsCount");
    let filtered = on_repo(
        "issue(number: 1) { timelineItems(itemTypes: [ISSUE_TYPE_ADDED_EVENT]) { totalCount } }",
    );
    assert_eq!(
        query(&server, &filtered).error()["extensions"]["code"],
        "argumentLiteralsIncompatible"
    );
}
