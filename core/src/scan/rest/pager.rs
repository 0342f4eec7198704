//! The pages of one query, by offset or by the server's own cursor, at a size the server can bear.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use url::Url;

use super::Rewrite;
use super::shared_pages::Sharing;
use crate::decode::{FieldIndex, Page, Projection, Wrapper};
use crate::error::{Cause, Result};
use crate::github::{ApiUrl, RETRIES, Request, Response, Session};
use crate::scan::Scan;
use crate::scan::page_size::PageSize;
use crate::time::Time;

/// How many pages in a row may repeat pages from elsewhere in the list.
const MAX_ECHOES: u32 = 20;

/// Which page to ask for.
#[derive(Clone, Debug)]
pub(super) enum At {
    /// The one that holds this offset.
    Offset(usize),
    /// One that holds this offset and reaches as far beyond it as can be.
    Joining(usize),
    /// A `next` link that is a position in the list, so that rows cannot slip past it.
    Cursor(Url),
}

/// What counts of a response.
#[derive(Clone, Debug)]
pub(super) struct RawPage {
    /// Where it came from, after redirects.
    pub(super) source: Url,
    pub(super) status: u16,
    pub(super) body: String,
    pub(super) date: Time,
    pub(super) etag: Option<String>,
    pub(super) next: Option<Url>,
    pub(super) last: Option<Url>,
}

impl RawPage {
    fn of(response: Response, api: &ApiUrl) -> Result<Self> {
        let link = |name| if response.status == 304 { Ok(None) } else { response.link(api, name) };
        let (next, last) = (link("next")?, link("last")?);
        let etag = response.header("etag").map(str::to_owned);
        let Response { url: source, status, body, date, .. } = response;
        Ok(Self { source, status, body, date, etag, next, last })
    }
}

#[derive(Debug)]
pub(super) struct Fetched {
    pub(super) page: Page,
    pub(super) start: usize,
    /// The size asked for.
    pub(super) size: usize,
    pub(super) next: Option<At>,
    /// The offset of the last page; only a hint.
    pub(super) last: Option<usize>,
    pub(super) etag: Option<String>,
}

impl Fetched {
    pub(super) fn end(&self) -> usize {
        self.start + self.page.len()
    }

    pub(super) fn is_full(&self) -> bool {
        self.page.len() >= self.size
    }

    /// A cap binds at its row, or at the last whole page before that.
    pub(super) fn ends_at_one_of(&self, caps: &[usize]) -> bool {
        let end = self.end();
        caps.iter()
            .any(|cap| end == *cap || (self.is_full() && (end..end + self.size).contains(cap)))
    }
}

/// What a list's items are like.
#[derive(Clone, Copy, Debug)]
pub(super) struct Items<'a> {
    pub(super) projection: &'a Projection,
    pub(super) key: &'a [FieldIndex],
    pub(super) sort: Option<FieldIndex>,
    pub(super) wrapper: Option<Wrapper>,
    pub(super) rewrite: Option<Rewrite>,
    pub(super) caps: &'static [usize],
}

impl Items<'_> {
    pub(super) fn times(&self, page: &Page) -> Vec<Time> {
        page.rows().filter_map(|row| row.time(self.sort)).collect()
    }
}

#[derive(Debug)]
pub(super) struct Pager<'a> {
    url: Url,
    pub(super) items: Items<'a>,
    size: PageSize,
    pub(super) retries: u32,
    /// The offset that a cursor stands for.
    reached: usize,
    has_answered: bool,
    follows_links: bool,
    follows_cursors: bool,
    /// The offsets of rows that fail every page that they are on.
    pub(super) unreadable: Vec<usize>,
    loops: LoopGuard,
    /// For the next page only.
    sharing: Option<Sharing<'a>>,
}

impl<'a> Pager<'a> {
    pub(super) fn new(url: Url, items: Items<'a>, size: usize) -> Self {
        Self {
            url,
            items,
            size: PageSize::new(size),
            retries: RETRIES,
            reached: 0,
            has_answered: false,
            follows_links: true,
            follows_cursors: true,
            unreadable: Vec::new(),
            loops: LoopGuard::default(),
            sharing: None,
        }
    }

    /// For the children of an item that has just been listed.
    pub(super) fn nested(url: Url, items: Items<'a>, size: usize) -> Self {
        Self { has_answered: true, ..Self::new(url, items, size) }
    }

    pub(super) fn retrying(self, retries: u32) -> Self {
        Self { retries: retries.min(self.retries), ..self }
    }

    /// Its first page may be one that another kind has fetched. `path` is that of its list.
    pub(super) fn shared(self, scan: &Scan<'a>, path: &str) -> Self {
        let survey = scan.plan.set.as_ref().and_then(|set| set.survey.as_ref());
        Self { sharing: survey.and_then(|it| it.pages.of(path, scan.plan.kind)), ..self }
    }

    /// Goes by page numbers from now on. False unless `at` is a cursor of a list that has them too.
    pub(super) fn leave_cursors(&mut self, at: &At) -> bool {
        let At::Cursor(url) = at else { return false };
        self.follows_cursors = url.query_pairs().all(|(name, _)| name != "page");
        !self.follows_cursors
    }

    /// The same query, for one row at a time.
    pub(super) fn single(&self) -> Self {
        Self::nested(self.url.clone(), self.items, 1).retrying(self.retries)
    }

    pub(super) fn parameter(&self, name: &str) -> Option<String> {
        self.url.query_pairs().find(|(other, _)| other == name).map(|(_, value)| value.into())
    }

    /// The page after a cursor that a `next` link had.
    pub(super) fn after(&self, cursor: &str) -> At {
        At::Cursor(with_parameter(&self.url, "after", cursor))
    }

    pub(super) fn limited_to(self, size: usize) -> Self {
        Self { size: PageSize::new(size), ..self }
    }

    /// Keeps each page at one URL from pass to pass and run to run, which its ETag needs.
    pub(super) fn by_name(self) -> Self {
        Self { follows_links: false, ..self }
    }

    pub(super) fn size(&self) -> usize {
        self.size.halved(0)
    }

    /// Makes it another query of the same list.
    pub(super) fn set<'v>(&mut self, name: &str, value: impl Into<Option<&'v str>>) {
        self.url = with_parameter(&self.url, name, value);
        self.unreadable.clear();
        self.rewind();
    }

    /// It was one row that failed, and not the size of the page.
    pub(super) fn restore_size(&mut self) {
        self.size.restore();
    }

    /// Allows the list to be read again.
    pub(super) fn rewind(&mut self) {
        self.loops = LoopGuard::default();
    }

    pub(super) async fn fetch(
        &mut self,
        session: &Session,
        at: At,
        etag: Option<&String>,
    ) -> Result<Option<Fetched>> {
        let (sharing, first_url) = (self.sharing.take(), self.locate(&at, self.size()).0);
        // One failure may be chance; from the second on, each halves the page.
        let size_at = |shrink_level: u32| self.size.halved(shrink_level.saturating_sub(1));
        let build = |shrink_level| {
            Request::get(self.locate(&at, size_at(shrink_level)).0)
                .unless(etag.filter(|_| size_at(shrink_level) == self.size()).cloned())
                .known(self.has_answered)
                .retries(self.retries)
        };
        let decode = |page: RawPage, shrink_level| {
            let (_, start, size) = self.locate(&at, size_at(shrink_level));
            let source = page.source.clone();
            let fetched = (page.status != 304).then(|| self.decode(page, start, size));
            Ok::<_, Cause>((fetched.transpose()?, source, shrink_level))
        };
        let decode_and_keep = |response, shrink_level| {
            let page = RawPage::of(response, session.api())?;
            let is_of_use = page.status == 200 && size_at(shrink_level) == self.size();
            let packed = sharing.filter(|_| is_of_use).and_then(|it| it.pack(&page));
            let decoded = decode(page, shrink_level)?;
            if let Some(sharing) = sharing {
                sharing.keep(first_url.clone(), packed);
            }
            Ok(decoded)
        };
        let (fetched, source, shrink_level) = match sharing.and_then(|it| it.take(&first_url)) {
            Some(page) if etag.is_some() && page.etag.as_ref() == etag => (None, page.source, 0),
            Some(page) => decode(page, 0)?,
            None => session.send(build, decode_and_keep).await?,
        };
        self.has_answered = true;
        self.size.worked_after(shrink_level.saturating_sub(1));
        let Some((fetched, next)) = fetched else { return Ok(None) };
        // Links and redirects name the repository by its id, which survives a rename.
        self.url.set_path(next.filter(|_| self.follows_links).unwrap_or(source).path());
        self.reached = fetched.end();
        self.loops.check(self.items.key, &fetched)?;
        Ok(Some(fetched))
    }

    /// The page's URL, offset and size.
    fn locate(&self, at: &At, most: usize) -> (Url, usize, usize) {
        let (offset, size) = match at {
            At::Cursor(url) => {
                return (with_parameter(url, "per_page", &*most.to_string()), self.reached, most);
            }
            At::Offset(offset) => (*offset, most),
            At::Joining(offset) => (*offset, joining_size(*offset, most)),
        };
        let is_readable = |size: &usize| {
            let start = offset - offset % size;
            let is_useful = matches!(at, At::Offset(_)) || start + size > offset + 1;
            is_useful && !self.unreadable.iter().any(|bad| (start..start + size).contains(bad))
        };
        let size = (1..=size).rev().find(is_readable).unwrap_or(size);
        let mut url = with_parameter(&self.url, "per_page", &*size.to_string());
        if offset >= size {
            url.query_pairs_mut().append_pair("page", &(offset / size + 1).to_string());
        }
        (url, offset - offset % size, size)
    }

    fn decode(
        &self,
        response: RawPage,
        start: usize,
        size: usize,
    ) -> Result<(Fetched, Option<Url>)> {
        let link = response.next;
        let next = match link.as_ref().map(|url| (url, page_number(url))) {
            None => None,
            Some((_, Some(number))) if number <= start / size + 1 => return Err(Cause::LinkLoop),
            Some((_, Some(_))) => Some(At::Offset(start + size)),
            Some((_, None)) if !self.follows_cursors => Some(At::Offset(start + size)),
            Some((url, None)) => Some(At::Cursor(url.clone())),
        };
        let last = response.last.as_ref().and_then(page_number);
        let last = last.map(|number| number.saturating_sub(1) * size);
        let body = match self.items.rewrite {
            // The contributors of an empty repository.
            _ if response.status == 204 => "[]".to_owned(),
            Some(rewrite) => rewrite.apply(&response.body, self.items.wrapper, response.date)?,
            None => response.body,
        };
        let page = Page::parse(body, self.items.projection, self.items.wrapper)?;
        Ok((Fetched { page, start, size, next, last, etag: response.etag }, link))
    }
}

impl<'a> Scan<'a> {
    /// Those of the job's own list.
    pub(super) fn items(&self) -> Items<'a> {
        let (plan, list) = (self.plan, &self.plan.list);
        Items {
            projection: plan.listed_projection(),
            key: &plan.fields.listed,
            sort: plan.fields.sort,
            wrapper: list.wrapper,
            rewrite: list.rewrite,
            caps: list.caps,
        }
    }

    /// The job's list, with further parameters.
    pub(super) fn pager(&self, parameters: &[(&str, &str)]) -> Pager<'a> {
        let list = &self.plan.list;
        let mut url = match self.checkpoint.workflows[..] {
            [only] => self.url(["actions", "workflows", &only.to_string(), "runs"]),
            _ => self.url(list.path.split_terminator('/')),
        };
        url.query_pairs_mut().extend_pairs(list.query).extend_pairs(parameters);
        self.pager_of(url, self.items())
    }

    pub(super) fn pager_of(&self, url: Url, items: Items<'a>) -> Pager<'a> {
        // A wildcard has just seen the repository in its owner's list.
        let pager = Pager::new(url, items, self.plan.per_page).retrying(self.retries);
        Pager { has_answered: self.is_in_wildcard(), ..pager }
    }

    /// A row that GitHub cannot serve is left out and noted.
    pub(super) async fn fetch(&self, pager: &mut Pager<'_>, at: At) -> Result<Fetched> {
        let fetched = self.fetch_if_changed(pager, at, None).await?;
        fetched.ok_or_else(|| Cause::UnexpectedJson("no body".to_owned()))
    }

    /// None if the page still has that ETag.
    pub(super) async fn fetch_if_changed(
        &self,
        pager: &mut Pager<'_>,
        at: At,
        etag: Option<&String>,
    ) -> Result<Option<Fetched>> {
        match (self.try_fetch(pager, at.clone(), etag).await, at) {
            (Err(error), At::Offset(offset) | At::Joining(offset)) => {
                super::bad_rows::fetch_around(self, pager, offset, error).await.map(Some)
            }
            (result, _) => result,
        }
    }

    /// For a page that the scan can do without.
    pub(super) async fn try_fetch(
        &self,
        pager: &mut Pager<'_>,
        at: At,
        etag: Option<&String>,
    ) -> Result<Option<Fetched>> {
        self.stop_if_spent()?;
        let fetched = pager.fetch(self.session, at, etag).await?;
        self.note_success();
        self.refuse_the_future()?;
        Ok(fetched)
    }
}

/// The size up to `most` whose page holds `offset` and ends furthest beyond it. With a tiny
/// `most` there may be none, and then the next larger size that gets beyond it is taken.
fn joining_size(offset: usize, most: usize) -> usize {
    let end = |size: &usize| (offset / size + 1) * size;
    let gets_beyond = |size: &usize| end(size) > offset + 1;
    ((1..=most).max_by_key(end).filter(gets_beyond))
        .or_else(|| (most..=100).find(gets_beyond))
        .unwrap_or(most)
}

/// None for a link that pages by cursor, even if it also counts the pages.
fn page_number(link: &Url) -> Option<usize> {
    if link.query_pairs().any(|(name, _)| name == "after" || name == "before") {
        return None;
    }
    let (_, number) = link.query_pairs().find(|(name, _)| name == "page")?;
    number.parse::<u32>().ok().map(|number| number as usize)
}

fn with_parameter<'v>(url: &Url, name: &str, value: impl Into<Option<&'v str>>) -> Url {
    let mut changed = url.clone();
    let others = url.query_pairs().filter(|(other, _)| other != name);
    let new = value.into().map(|value| (name, value));
    changed.query_pairs_mut().clear().extend_pairs(others).extend_pairs(new);
    changed
}

/// Notices a list that has no end.
#[derive(Debug, Default)]
struct LoopGuard {
    cursors: HashSet<u64>,
    /// The offset at which each set of keys was first seen.
    pages: HashMap<u64, usize>,
    echoes: u32,
}

impl LoopGuard {
    fn check(&mut self, key: &[FieldIndex], fetched: &Fetched) -> Result<()> {
        let keys = fingerprint(fetched.page.rows().map(|row| row.key(key)));
        let is_echo = *self.pages.entry(keys).or_insert(fetched.start) != fetched.start;
        self.echoes = if is_echo || fetched.page.len() == 0 { self.echoes + 1 } else { 0 };
        let is_revisit = match &fetched.next {
            Some(At::Cursor(url)) => !self.cursors.insert(fingerprint([url])),
            _ => false,
        };
        if is_revisit || self.echoes > MAX_ECHOES { Err(Cause::LinkLoop) } else { Ok(()) }
    }
}

fn fingerprint(parts: impl IntoIterator<Item = impl Hash>) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.into_iter().for_each(|part| part.hash(&mut hasher));
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::joining_size;

    #[test]
    fn a_joining_page_holds_the_offset_and_gets_beyond_it() {
        for most in [1, 2, 3, 10, 100] {
            for offset in 0..45_000 {
                let size = joining_size(offset, most);
                assert!((offset / size + 1) * size > offset + 1, "{offset} at {most}");
            }
        }
        assert_eq!(joining_size(99, 100), 99);
    }
}
