//! Asks when workflows last ran, which no field of a repository tells. A schedule or a person
//! starts a run without a push.

use std::collections::{BTreeSet, HashMap};

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::fingerprint::MAX_IDS;
use crate::Level;
use crate::error::{Cause, Result};
use crate::github::{Answer, Request, Response, Session};
use crate::time::Time;

const QUERY: &str = "query($ids:[ID!]!){nodes(ids:$ids){... on Workflow{\
    runs(first:5 orderBy:{field:CREATED_AT,direction:DESC}){nodes{updatedAt}}}} rateLimit{cost}}";

/// For each workflow that was asked about, by node id: the last update of its newest runs.
#[derive(Debug, Default)]
pub(super) struct LatestRuns(Mutex<HashMap<String, Option<Time>>>);

impl LatestRuns {
    /// Its failure costs only the sign.
    pub(super) async fn ask(&self, session: &Session, mut ids: BTreeSet<&str>) -> Result<()> {
        ids.retain(|id| !self.0.lock().contains_key(*id));
        for ids in Vec::from_iter(ids).chunks(MAX_IDS).take_while(|_| !session.is_out_of_time()) {
            let request = Request::graphql(session.api(), QUERY, &json!({"ids": ids})).optional();
            let decode = |response: Response, _| {
                let data: Value =
                    serde_json::from_str(Answer::of(&response, session, false)?.data)?;
                Ok(Vec::from_iter((0..ids.len()).map(|index| latest(&data["nodes"][index]))))
            };
            match session.send(|_| request.clone(), decode).await {
                Ok(times) => self.0.lock().extend(ids.iter().map(|id| (*id).to_owned()).zip(times)),
                Err(error @ Cause::Cancelled) => return Err(error),
                Err(error) => {
                    let message = format_args!(
                        "left out the query that tells which workflows have run, so a run without \
                         a push can be 'recheck_days' late: {error}"
                    );
                    session.log(Level::Warning, message);
                    break;
                }
            }
        }
        Ok(())
    }

    pub(super) fn of(&self, workflows: &[String]) -> Option<Time> {
        let known = self.0.lock();
        workflows.iter().filter_map(|id| *known.get(id)?).max()
    }
}

fn latest(workflow: &Value) -> Option<Time> {
    let runs = workflow["runs"]["nodes"].as_array()?;
    runs.iter().filter_map(|run| Time::from_rfc3339(run["updatedAt"].as_str()?)).max()
}
