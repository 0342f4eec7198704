//! From the text of a query to a valid document, or to errors worded as GitHub words them.

use std::collections::HashMap;
use std::sync::Arc;

use apollo_compiler::diagnostic::Diagnostic;
use apollo_compiler::executable::{Selection, SelectionSet};
use apollo_compiler::validation::{DiagnosticData, DiagnosticList, Valid};
use apollo_compiler::{ExecutableDocument, Schema, ty};
use parking_lot::Mutex;
use serde_json::{Value, json};

const CACHED_DOCUMENTS: usize = 2048;

pub(super) type Document = Valid<ExecutableDocument>;

/// Valid documents by their text, since validating a query takes longer than running it.
#[derive(Default)]
pub(super) struct Documents(Mutex<HashMap<String, Arc<Document>>>);

impl Documents {
    pub(super) fn validate(
        &self,
        schema: &Valid<Schema>,
        text: &str,
    ) -> Result<Arc<Document>, Vec<Value>> {
        if let Some(document) = self.0.lock().get(text) {
            return Ok(Arc::clone(document));
        }
        let mut document = ExecutableDocument::parse_and_validate(schema, text, "query.graphql")
            .map_err(|invalid| errors(&invalid.errors))?
            .into_inner();
        let operations = &mut document.operations;
        for operation in operations.anonymous.iter_mut().chain(operations.named.values_mut()) {
            widen_integers(&mut operation.make_mut().selection_set);
        }
        for fragment in document.fragments.values_mut() {
            widen_integers(&mut fragment.make_mut().selection_set);
        }
        let document = Arc::new(Valid::assume_valid(document));
        let mut cache = self.0.lock();
        if cache.len() >= CACHED_DOCUMENTS {
            cache.clear();
        }
        cache.insert(text.into(), Arc::clone(&document));
        Ok(document)
    }
}

/// GitHub declares ids and sizes `Int`, yet exceeds 32 bits, which the executor would refuse.
fn widen_integers(set: &mut SelectionSet) {
    for selection in &mut set.selections {
        match selection {
            Selection::Field(field) if matches!(field.name.as_str(), "databaseId" | "size") => {
                field.make_mut().definition.make_mut().ty = ty!(BigInt)
            }
            Selection::Field(field) => widen_integers(&mut field.make_mut().selection_set),
            Selection::InlineFragment(fragment) => {
                widen_integers(&mut fragment.make_mut().selection_set)
            }
            Selection::FragmentSpread(_) => {}
        }
    }
}

fn errors(diagnostics: &DiagnosticList) -> Vec<Value> {
    let mut errors: Vec<_> = diagnostics.iter().map(|it| reworded(&it)).collect();
    let has_code =
        |error: &Value, codes: &[&str]| codes.iter().any(|it| error["extensions"]["code"] == *it);
    // The library drops a selection that it does not know, and then misses what was in it.
    if errors.iter().any(|it| has_code(it, &["undefinedField", "undefinedType"])) {
        errors.retain(|it| {
            !has_code(it, &["selectionMismatch", "variableNotUsed", "useAndDefineFragment"])
        });
    }
    errors
}

/// A validation error has a code in its `extensions`, and no `type`.
fn reworded(diagnostic: &Diagnostic<DiagnosticData>) -> Value {
    let error = diagnostic.unstable_to_json_compat();
    // The library's messages quote the names that they are about.
    let names: Vec<_> = error.message.split('"').skip(1).step_by(2).collect();
    let other = |code| (error.message.clone(), json!({ "code": code }));
    let (message, extensions) =
        match (diagnostic.error.unstable_error_name().unwrap_or_default(), &names[..]) {
            ("UndefinedField", [field, parent]) => (
                format!("Field '{field}' doesn't exist on type '{parent}'"),
                json!({ "code": "undefinedField", "typeName": parent, "fieldName": field }),
            ),
            (
                "UndefinedTypeInInlineFragmentTypeCondition"
                | "UndefinedTypeInNamedFragmentTypeCondition",
                [name],
            ) => (
                format!("No such type {name}, so it can't be a fragment condition"),
                json!({ "code": "undefinedType", "typeName": name }),
            ),
            ("InvalidFragmentSpread", [.., parent, name]) => (
                format!("Fragment on {name} can't be spread inside {parent}"),
                json!({ "code": "cannotSpreadFragment", "typeName": name, "parentName": parent }),
            ),
            ("UndefinedEnumValue" | "UndefinedInputValue" | "UnsupportedValueType", _) => {
                other("argumentLiteralsIncompatible")
            }
            ("ConflictingFieldType" | "ConflictingFieldName" | "ConflictingFieldArgument", _) => {
                other("fieldConflict")
            }
            ("MissingSubselection" | "SubselectionOnScalarType" | "SubselectionOnEnumType", _) => {
                other("selectionMismatch")
            }
            ("UndefinedArgument", _) => other("argumentNotAccepted"),
            ("RequiredArgument", _) => other("missingRequiredArguments"),
            ("UnusedVariable", _) => other("variableNotUsed"),
            ("UndefinedVariable", _) => other("variableNotDefined"),
            ("DisallowedVariableUsage", _) => other("variableMismatch"),
            ("UndefinedDefinition", _) => other("variableRequiresValidType"),
            ("UnusedFragment" | "UndefinedFragment", _) => other("useAndDefineFragment"),
            _ => return json!(error),
        };
    json!({ "message": message, "locations": error.locations, "extensions": extensions })
}
