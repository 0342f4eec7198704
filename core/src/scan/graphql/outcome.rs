//! Delivers trees, and says of each parent whether all its children have come.

use crate::{Level, Outcome};

use super::edges::{Extent, Gap};
use super::parents::Step;
use super::tree::NodeTree;
use super::{GraphFields, follow_up, rest_fallback};
use crate::error::{Cause, QueryFault, Result};
use crate::scan::{Coverage, Scan};

/// The last checks of trees that have all their pages. It may ask for more.
pub(super) async fn check(
    scan: &mut Scan<'_>,
    fields: &GraphFields,
    trees: &mut Vec<NodeTree>,
) -> Result<()> {
    rest_fallback::fill(scan, fields, trees).await?;
    follow_up::verify(scan, fields, trees).await
}

/// Makes no request, so the checkpoint may already stand behind the step.
pub(super) async fn deliver(scan: &mut Scan<'_>, fields: &GraphFields, step: Step) -> Result<()> {
    let Step { mut trees, holder, mut unreadable } = step;
    let (mut coverage, graph) = (Coverage::default(), fields.graph);
    let has_parents = scan.plan.fields.parent_number.is_some();
    let mut report = |scan: &mut Scan<'_>, key: &str, verdict: Option<(Outcome, String)>| {
        if let Some((_, reason)) = &verdict {
            scan.note_partial(reason);
        }
        let Some(number) = key.parse().ok().filter(|_| has_parents) else { return };
        match verdict {
            Some((outcome, reason)) => coverage.incomplete.push((number, outcome, reason)),
            None => coverage.completed.push(number),
        }
    };
    for tree in &mut trees {
        let list = || tree.gaps().find(|gap| gap.extent == Extent::List || gap.is_failure());
        let refusal = list().and_then(|gap| gap.problem.as_ref()).map(|problem| problem.error());
        let gap = missing(scan, fields, tree);
        match tree.take_failure().or(refusal) {
            Some(error) => unreadable.push((graph.list.noun(), fields.item(tree), error)),
            None if has_parents || gap.is_some() => {
                let key = tree.node().key(&[fields.label]).to_string();
                report(scan, &key, gap.map(|reason| (Outcome::Partial, reason)));
            }
            None => {}
        }
    }
    for (noun, item, error) in unreadable {
        let outcome = if error.is_query(QueryFault::Failed) || !matches!(error, Cause::Query { .. })
        {
            Outcome::Failed
        } else {
            Outcome::Refused
        };
        let key = item.key.clone();
        let reason = scan.session.shared.secrets.scrub(&error.to_string());
        scan.note_unreadable(&noun, item, error);
        report(scan, &key, Some((outcome, reason)));
    }
    let unknown = trees.iter().flat_map(NodeTree::nodes).flat_map(|it| &it.place().0.unknown);
    let unknown: std::collections::BTreeSet<_> = unknown.collect();
    let columns = scan.plan.decoder.columns();
    let columns = columns.filter(|column| unknown.iter().any(|name| column.depends_on(name)));
    coverage.unknown_columns = columns.map(|column| column.name).collect();

    let holder = holder.iter().flat_map(|page| page.rows()).next().unwrap_or_default();
    let rows = match graph.children {
        None => trees.iter().map(|tree| tree.node().under(holder, 0)).collect(),
        Some(_) => trees.iter().flat_map(|tree| tree.rows(graph.middle())).collect(),
    };
    scan.deliver_rows(rows, coverage).await
}

/// Warns of all that the tree lacks. Gives the reason if that is rows, and not just values.
fn missing(scan: &Scan<'_>, fields: &GraphFields, tree: &NodeTree) -> Option<String> {
    let graph = fields.graph;
    let rows = graph.beside_at(tree.list).or(graph.nested().next_back()).unwrap_or(&graph.list);
    let name = || format!("{} {}", graph.list.noun(), fields.item(tree).key);
    let mut reason = None;
    for gap in tree.gaps().filter(|gap| !gap.is_failure()) {
        let is_restricted = gap.problem.as_ref().is_some_and(|it| it.is_of_permission());
        let (topic, text) = match (gap.extent, rows.restricted.filter(|_| is_restricted)) {
            (Extent::List, _) if gap.problem.is_some() => continue,
            (Extent::Unasked(text), _) => (text, text.to_owned()),
            (_, Some(restricted)) => (restricted.warning, restricted.warning.to_owned()),
            (Extent::Value(_), _) => ("value", scan.describe(gap, rows.field, Some(&name()))),
            _ => ("gap", scan.describe(gap, rows.field, Some(&name()))),
        };
        scan.warn_once(topic, &text);
        scan.note_partial(&text);
        reason = reason.or(gap.is_of_rows().then_some(text));
    }
    let count = fields.count.and_then(|field| usize::try_from(tree.node().integer(field)?).ok());
    let below = tree.nodes().skip(1).filter_map(|node| node.missing(None));
    let missing = tree.missing(count).unwrap_or(0) + below.sum::<usize>();
    if missing > 0 && reason.is_none() {
        let text = format!("GitHub does not list {missing} of the {} of {}", rows.field, name());
        scan.log(Level::Warning, &text);
        reason = Some(text);
    }
    reason.map(|reason| scan.session.shared.secrets.scrub(&reason))
}

impl Scan<'_> {
    /// For people: what is missing from the list, which belongs to `parent`.
    pub(super) fn describe(&self, gap: &Gap, list: &str, parent: Option<&str>) -> String {
        let of = parent.map(|parent| format!(", first of {parent}")).unwrap_or_default();
        let why = gap.problem.as_ref().map(|it| format!(": {}", it.message)).unwrap_or_default();
        let path = gap.problem.iter().filter_map(|problem| problem.path.as_ref()).flatten();
        match (gap.extent, path.filter_map(|step| step.as_str()).next_back()) {
            (Extent::Unasked(reason), _) => reason.to_owned(),
            (Extent::Value(_), Some(field)) => format!("values from '{field}' are null{of}{why}"),
            _ => format!("GitHub sent null for some `{list}`, or left them out{of}{why}"),
        }
    }
}
