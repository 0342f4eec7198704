//! Nodes that fail every query that reaches them.

use serde_json::json;

use super::Context;
use super::value::{Value, failed};
use crate::fault::{IP_NOT_ALLOWED, SAML_REQUIRED, SOMETHING_WENT_WRONG};
use crate::{Breakage, Fault, Reply, Symptom};

impl Context<'_> {
    pub(super) fn unless_broken<'a>(&'a self, node: Value<'a>) -> Value<'a> {
        let Value::Object(object) = node else { return node };
        let id = (!self.state.broken.is_empty()).then(|| object.id()).flatten();
        match id.and_then(|id| self.state.broken.get(&id)).copied() {
            None => Value::Object(object),
            Some(Breakage { field: None, symptom }) => self.show(symptom),
            Some(Breakage { field: Some(name), symptom }) => {
                Value::Object(object.replacing(name, move || self.show(symptom)))
            }
        }
    }

    fn show<'a>(&self, symptom: Symptom) -> Value<'a> {
        let no_data = json!({ "data": null, "errors": [{ "message": SOMETHING_WENT_WRONG }] });
        match symptom {
            Symptom::SingleSignOn => {
                self.protected.borrow_mut().insert(1);
                return failed("FORBIDDEN", SAML_REQUIRED);
            }
            Symptom::IpAllowList => return failed("FORBIDDEN", IP_NOT_ALLOWED),
            Symptom::Error => {}
            Symptom::NoData => {
                _ = self.repo_fault.replace(Some(Reply::value(200, &no_data).into()))
            }
            Symptom::BadGateway | Symptom::BadGatewayInRest => {
                self.repo_fault.replace(Some(Fault::html(502)));
            }
        }
        failed(None, SOMETHING_WENT_WRONG)
    }
}
