//! The usual way to read a list, which loses rows: follow `Link` from page to page.

use fake_github::{TOKEN, parse_time};
use pz_github_tests::simulation::{Delivery, Fact, Scenario};
use pz_github_tests::{REPO, Rig};
use pz_plugin_abi::ReadSpec;
use serde_json::Value;

/// A full read of comments, with no retries. It drops repeats, so that only a gap can fail it.
pub(super) fn read(rig: &Rig, scenario: &Scenario, spec: &ReadSpec) -> Delivery {
    let subject = scenario.subject;
    let repository = rig.server.state().repo(REPO).id();
    let first = format!(
        "{}/repositories/{repository}/{}?sort=updated&direction=asc&per_page={}",
        rig.server.url(),
        subject.name,
        spec.options["per_page"]
    );
    let start_date = spec.options.get("start_date").and_then(|date| parse_time(date.as_str()?));
    let (agent, mut next, mut delivery) = (ureq::agent(), Some(first), Delivery::default());
    while let Some(url) = next {
        let request = agent.get(url).header("authorization", format!("Bearer {TOKEN}"));
        let mut response = request.call().unwrap();
        next = response.headers().get("link").and_then(|link| next_link(link.to_str().unwrap()));
        let page: Vec<Value> = serde_json::from_reader(response.body_mut().as_reader()).unwrap();
        for item in page {
            let key = (repository, item[subject.key].to_string());
            let times = subject.times.iter().map(|name| parse_time(item[name].as_str()?)).collect();
            let fact = Fact { marker: item[subject.marker].as_str().unwrap().to_owned(), times };
            if fact.times[0] >= start_date && delivery.rows.iter().all(|(seen, _)| *seen != key) {
                delivery.rows.push((key, fact));
            }
        }
    }
    delivery
}

fn next_link(header: &str) -> Option<String> {
    let url = header.split(", ").find_map(|link| link.strip_suffix(">; rel=\"next\""))?;
    Some(url.trim_start_matches('<').to_owned())
}
