//! Cutting a list into pages, by number or by cursor, and linking them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use url::form_urlencoded::Serializer;

use super::Call;
use super::render::{self, Json};
use crate::{Cap, Ending, Reply, digest};

pub(super) const PAGINATION_IS_LIMITED: &str =
    "In order to keep the API fast for everyone, pagination is limited for this resource.";
const USE_CURSORS: &str = "Pagination with the page parameter is not supported for large datasets, \
                           please use cursor based pagination (after/before)";
const NO_PAGE_NUMBERS: &str = "Pagination using the `page` parameter is not supported.";

/// A row's place in a list: its sort value, then its id.
pub(super) type Rank = (i64, i64);

pub(super) fn only_the_first(cap: Cap) -> String {
    format!("Only the first {} results are available.", cap.rows)
}

pub(super) struct Page<'a, T> {
    pub rows: &'a [T],
    links: Vec<Link>,
}

struct Link {
    relation: &'static str,
    number: Option<usize>,
    /// `after` or `before`, and the row that it points at.
    cursor: Option<(&'static str, Rank)>,
}

impl<'a, T> Page<'a, T> {
    pub(super) fn unlinked(rows: &'a [T]) -> Self {
        Self { rows, links: Vec::new() }
    }

    pub(super) fn uncapped(call: &Call, all: &'a [T]) -> Result<Self, Reply> {
        Self::numbered(call, all, Cap::NONE, "")
    }

    /// An offset into the list as it is now. `refusal` is the message of a 422 beyond the cap.
    pub(super) fn numbered(
        call: &Call,
        all: &'a [T],
        cap: Cap,
        refusal: &str,
    ) -> Result<Self, Reply> {
        let (number, size) = (call.request.page(), call.request.per_page());
        let start = (number - 1) * size;
        if start >= cap.rows && cap.ending != Ending::Silent {
            return Err(Reply::error(422, refusal));
        }
        let reachable = all.len().min(cap.rows);
        let last = reachable.div_ceil(size).max(1);
        let mut page = Self::unlinked(&all[start.min(reachable)..(start + size).min(reachable)]);
        if number < last || (cap.ending == Ending::Refused && all.len() > reachable) {
            page.link("next", number + 1, None);
        }
        if number != last {
            page.link("last", last, None);
        }
        if number > 1 {
            page.link("prev", number - 1, None);
            page.link("first", 1, None);
        }
        Ok(page)
    }

    /// A position in the list, which holds however rows move. `all` is in the order of `rank`.
    pub(super) fn by_cursor(
        call: &Call,
        all: &'a [T],
        rank: impl Fn(&T) -> Rank,
    ) -> Result<Self, Reply> {
        let (number, size) = (call.request.page(), call.request.per_page());
        let cursor = |name| {
            call.request
                .param(name)
                .filter(|it| !it.is_empty())
                .map(|text| decode(text).ok_or_else(Reply::invalid))
                .transpose()
        };
        let (start, end) = match (cursor("after")?, cursor("before")?) {
            (Some(after), _) => {
                let start = all.partition_point(|row| rank(row) <= after);
                (start, start + size)
            }
            (None, Some(before)) => {
                let end = all.partition_point(|row| rank(row) < before);
                (end.saturating_sub(size), end)
            }
            (None, None) if (number - 1) * size >= call.config.caps.issues_without_cursor => {
                return Err(Reply::error(422, USE_CURSORS));
            }
            (None, None) => ((number - 1) * size, number * size),
        };
        let mut page = Self::unlinked(&all[start.min(all.len())..end.min(all.len())]);
        if let Some(last) = page.rows.last().filter(|_| end < all.len()) {
            page.link("next", number + 1, Some(("after", rank(last))));
        }
        if let Some(first) = page.rows.first().filter(|_| start > 0) {
            page.link("prev", (number - 1).max(1), Some(("before", rank(first))));
        }
        Ok(page)
    }

    /// For a list that refuses `page`, and has none in its links.
    pub(super) fn by_cursor_alone(
        call: &Call,
        all: &'a [T],
        rank: impl Fn(&T) -> Rank,
    ) -> Result<Self, Reply> {
        if call.request.param("page").is_some() {
            return Err(Reply::error(400, NO_PAGE_NUMBERS));
        }
        let mut page = Self::by_cursor(call, all, rank)?;
        page.links.iter_mut().for_each(|link| link.number = None);
        Ok(page)
    }

    /// The page as the member `name` of an object that also counts the whole list.
    pub(super) fn wrapped<J: Json>(
        &self,
        call: &Call,
        name: &str,
        total: usize,
        item: impl FnMut(&'a T) -> J,
    ) -> Reply {
        let body = render::object(|o| {
            o.put("total_count", total);
            o.put(name, render::array(self.rows.iter().map(item)));
        });
        self.reply_with(call, body)
    }

    /// The page as a bare array.
    pub(super) fn reply<J: Json>(&self, call: &Call, item: impl FnMut(&'a T) -> J) -> Reply {
        self.reply_with(call, render::array(self.rows.iter().map(item)))
    }

    pub(super) fn reply_with(&self, call: &Call, body: impl Json) -> Reply {
        let reply = render::reply(body);
        if self.links.is_empty() {
            return reply;
        }
        let mut links: Vec<_> = self.links.iter().map(|link| link.text(call)).collect();
        let turn =
            digest::shuffled(call.config.seed, call.request.page() as u64) as usize % links.len();
        links.rotate_left(turn);
        reply.with_header("link", links.join(", "))
    }

    fn link(
        &mut self,
        relation: &'static str,
        number: usize,
        cursor: Option<(&'static str, Rank)>,
    ) {
        self.links.push(Link { relation, number: Some(number), cursor });
    }
}

impl Link {
    fn text(&self, call: &Call) -> String {
        let mut query = Serializer::new(String::new());
        query.extend_pairs(
            call.request.params().filter(|(name, _)| !matches!(*name, "page" | "after" | "before")),
        );
        query.extend_pairs(self.number.map(|number| ("page", number.to_string())));
        query.extend_pairs(self.cursor.map(|(name, rank)| (name, encode(rank))));
        format!("<{}?{}>; rel=\"{}\"", call.url, query.finish(), self.relation)
    }
}

fn encode((value, id): Rank) -> String {
    STANDARD.encode(format!("cursor:v2:{value}:{id}"))
}

fn decode(cursor: &str) -> Option<Rank> {
    let text = String::from_utf8(STANDARD.decode(cursor).ok()?).ok()?;
    let (value, id) = text.strip_prefix("cursor:v2:")?.split_once(':')?;
    Some((value.parse().ok()?, id.parse().ok()?))
}
