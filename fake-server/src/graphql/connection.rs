//! Cutting a list into pages, by position or by offset.

use std::ops::Range;
use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::Context;
use super::value::{Arguments, Field, Value, failed, list, object};
use crate::GraphqlFault;
use crate::fault::SOMETHING_WENT_WRONG;

/// A row's place in a list: what it is sorted by, be that a number or a text, and then its id.
pub(super) type Rank = (i64, String, u64);

pub(super) fn by_number(value: i64, id: u64) -> Rank {
    (value, String::new(), id)
}

pub(super) fn by_text(text: &str, id: u64) -> Rank {
    (0, text.into(), id)
}

/// A list behind a connection. Rows are reached by their index, in ascending rank.
pub(super) struct Connection<'a> {
    len: usize,
    rank: Box<dyn Fn(usize) -> Rank + 'a>,
    node: Box<dyn Fn(usize) -> Value<'a> + 'a>,
    /// The one field of an edge that is not its cursor or its node.
    edge_field: Option<Box<dyn Fn(usize) -> Value<'a> + 'a>>,
    total: usize,
    descending: bool,
    /// For history: the commit that it starts from, which its cursors name.
    tip: Option<&'a str>,
}

impl<'a> Connection<'a> {
    /// `rows` are in ascending order of `rank`.
    pub(super) fn of_sorted<T>(
        rows: impl AsRef<[T]> + 'a,
        rank: impl Fn(&T) -> Rank + 'a,
        node: impl Fn(&T) -> Value<'a> + 'a,
    ) -> Self {
        let len = rows.as_ref().len();
        let rows = Rc::new(rows);
        let ranked = Rc::clone(&rows);
        Self {
            len,
            rank: Box::new(move |index| rank(&(*ranked).as_ref()[index])),
            node: Box::new(move |index| node(&(*rows).as_ref()[index])),
            edge_field: None,
            total: len,
            descending: false,
            tip: None,
        }
    }

    pub(super) fn of<T: 'a>(
        rows: impl IntoIterator<Item = T>,
        rank: impl Fn(&T) -> Rank + 'a,
        node: impl Fn(&T) -> Value<'a> + 'a,
    ) -> Self {
        let mut rows: Vec<_> = rows.into_iter().collect();
        rows.sort_by_cached_key(&rank);
        Self::of_sorted(rows, rank, node)
    }

    /// For a list that has no order but its own.
    pub(super) fn in_order<T: Copy + 'a>(
        rows: impl IntoIterator<Item = T>,
        node: impl Fn(T) -> Value<'a> + 'a,
    ) -> Self {
        let rows: Vec<_> = (0..).zip(rows).collect();
        Self::of_sorted(rows, |(place, _)| by_number(0, *place), move |(_, row)| node(*row))
    }

    /// For a `totalCount` that counts rows which are not in the list.
    pub(super) fn out_of(self, total: usize) -> Self {
        Self { total, ..self }
    }

    pub(super) fn starting_at(self, tip: &'a str) -> Self {
        Self { tip: Some(tip), ..self }
    }

    pub(super) fn descending(self) -> Self {
        Self { descending: true, ..self }
    }

    pub(super) fn with_edge_field(self, value: impl Fn(usize) -> Value<'a> + 'a) -> Self {
        Self { edge_field: Some(Box::new(value)), ..self }
    }

    /// The page that the field's arguments ask for, in the direction of its `orderBy`.
    pub(super) fn serve(mut self, cx: &'a Context, field: &Field) -> Value<'a> {
        self.descending |= field.arguments.within("orderBy").text("direction") == Some("DESC");
        if let Some(GraphqlFault::NullConnection { field: name, error_type }) = cx.fault.get()
            && name == field.name
        {
            cx.fault.set(None);
            return failed(error_type, SOMETHING_WENT_WRONG);
        }
        let config = &cx.state.config.graphql;
        if field.name == config.cut_after.0
            && cx.lists.replace(cx.lists.get() + 1) >= config.cut_after.1
        {
            self.len = 0;
        }
        let is_last = config.false_ends == Some(field.name);
        let places = match self.places(field.arguments) {
            Ok(places) => places,
            Err(cursor) => {
                return failed(
                    "INVALID_CURSOR_ARGUMENTS",
                    format!("`{cursor}` does not appear to be a valid cursor."),
                );
            }
        };
        let mut spoiled_first = None;
        if let Some(GraphqlFault::NullNode { field: name, error_type }) = cx.fault.get()
            && name == field.name
            && !places.is_empty()
        {
            cx.fault.set(None);
            spoiled_first = Some(error_type);
        }
        cx.work.borrow_mut().connections += 1;
        let page = Rc::new(Page { cx, list: self, places, spoiled_first, is_last });
        object(field.returns.to_owned(), move |field| match field.name {
            "totalCount" => page.list.total.into(),
            "filteredCount" => page.list.len.into(),
            "nodes" => list(page.places.clone().map(|place| page.node(place))),
            "edges" => list(page.places.clone().map(|place| Rc::clone(&page).edge(field, place))),
            "pageInfo" => Rc::clone(&page).info(),
            _ => Value::Unresolved,
        })
    }

    /// The places in the order served, or the cursor that cannot be read.
    fn places<'c>(&self, arguments: Arguments<'c>) -> Result<Range<usize>, &'c str> {
        let around =
            |name| arguments.text(name).map(|cursor| self.around(cursor).ok_or(cursor)).transpose();
        let start = around("after")?.map_or(0, |it| it.end).min(self.len);
        let end = around("before")?.map_or(self.len, |it| it.start).clamp(start, self.len);
        Ok(match (arguments.number("first"), arguments.number("last")) {
            (Some(first), _) => start..end.min(start + first as usize),
            (_, Some(last)) => start.max(end.saturating_sub(last as usize))..end,
            _ => start..end,
        })
    }

    /// The place that a cursor points at, which is an empty range if its row has gone or moved.
    fn around(&self, cursor: &str) -> Option<Range<usize>> {
        if let Some(tip) = self.tip {
            let place: usize = cursor.strip_prefix(tip)?.trim_start().parse().ok()?;
            return Some(place..place.checked_add(1)?);
        }
        let text = String::from_utf8(STANDARD.decode(cursor).ok()?).ok()?;
        let Some(rank) = text.strip_prefix("cursor:v2:") else {
            let passed: usize = text.parse().ok()?;
            return Some(passed.checked_sub(1)?..passed);
        };
        let rank: Rank = serde_json::from_str(rank).ok()?;
        let (mut below, mut limit) = (0, self.len);
        while below < limit {
            let middle = below.midpoint(limit);
            if (self.rank)(middle) < rank { below = middle + 1 } else { limit = middle }
        }
        let through = below + usize::from(below < self.len && (self.rank)(below) == rank);
        Some(if self.descending { self.len - through..self.len - below } else { below..through })
    }

    fn index(&self, place: usize) -> usize {
        if self.descending { self.len - 1 - place } else { place }
    }
}

struct Page<'a> {
    cx: &'a Context<'a>,
    list: Connection<'a>,
    places: Range<usize>,
    /// The type of the error that stands in for the first node.
    spoiled_first: Option<Option<&'static str>>,
    /// It says so, whatever follows.
    is_last: bool,
}

impl<'a> Page<'a> {
    fn node(&self, place: usize) -> Value<'a> {
        self.cx.work.borrow_mut().nodes += 1;
        let nth = place - self.places.start;
        match self.spoiled_first {
            Some(error_type) if nth == 0 => failed(error_type, SOMETHING_WENT_WRONG),
            _ if self.cx.is_over_resource_limits() && nth >= self.places.len() / 2 => {
                failed("RESOURCE_LIMITS_EXCEEDED", "Resource limits for this query exceeded.")
            }
            _ => self.cx.unless_broken((self.list.node)(self.list.index(place))),
        }
    }

    fn cursor(&self, place: usize) -> String {
        if let Some(tip) = self.list.tip {
            return format!("{tip} {place}");
        }
        STANDARD.encode(if self.cx.state.config.graphql.offset_cursors {
            (place + 1).to_string()
        } else {
            format!("cursor:v2:{}", serde_json::json!((self.list.rank)(self.list.index(place))))
        })
    }

    fn edge(self: Rc<Self>, edges: &Field, place: usize) -> Value<'a> {
        object(edges.returns.to_owned(), move |field| match (field.name, &self.list.edge_field) {
            ("cursor", _) => self.cursor(place).into(),
            ("node", _) => self.node(place),
            (_, Some(value)) => value(self.list.index(place)),
            _ => Value::Unresolved,
        })
    }

    fn info(self: Rc<Self>) -> Value<'a> {
        object("PageInfo", move |field| match field.name {
            "hasNextPage" => (self.places.end < self.list.len && !self.is_last).into(),
            "hasPreviousPage" => (self.places.start > 0).into(),
            "startCursor" => self.places.clone().next().map(|it| self.cursor(it)).into(),
            "endCursor" => self.places.clone().next_back().map(|it| self.cursor(it)).into(),
            _ => Value::Unresolved,
        })
    }
}
