//! The pages of one query, by offset or by the server's own cursor, at a size the server can bear.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use url::Url;

use crate::decode::{Page, Slot, Wrapper};
use crate::error::{Error, Result};
use crate::github::{Request, Response, Session};
use crate::scan::page_size::PageSize;
use crate::scan::{Job, Scan};

/// How many pages in a row may repeat pages from elsewhere in the list.
const MOST_ECHOES: u32 = 20;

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

#[derive(Debug)]
pub(super) struct Pager {
    url: Url,
    wrapper: Option<Wrapper>,
    size: PageSize,
    /// The offset that a cursor stands for.
    reached: usize,
    has_answered: bool,
    follows_links: bool,
    /// The items are not those of the job's list, but the children of one.
    is_nested: bool,
    loops: LoopGuard,
}

impl Pager {
    pub(super) fn new(url: Url, wrapper: Option<Wrapper>, size: usize) -> Self {
        Self {
            url,
            wrapper,
            size: PageSize::new(size),
            reached: 0,
            has_answered: false,
            follows_links: true,
            is_nested: false,
            loops: LoopGuard::default(),
        }
    }

    /// For the children of an item that has just been listed.
    pub(super) fn nested(url: Url, wrapper: Wrapper, size: usize) -> Self {
        Self { has_answered: true, is_nested: true, ..Self::new(url, Some(wrapper), size) }
    }

    /// The page after a cursor that a `next` link had.
    pub(super) fn after(&self, cursor: &str) -> At {
        At::Cursor(with_parameter(&self.url, "after", cursor))
    }

    /// The same query for one row, with one parameter changed.
    pub(super) fn probe(&self, name: &str, value: &str) -> Self {
        let url = with_parameter(&self.url, name, value);
        Self { has_answered: true, ..Self::new(url, self.wrapper, 1) }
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
    pub(super) fn set(&mut self, name: &str, value: &str) {
        self.url = with_parameter(&self.url, name, value);
        self.rewind();
    }

    /// Allows the list to be read again.
    pub(super) fn rewind(&mut self) {
        self.loops = LoopGuard::default();
    }

    pub(super) async fn fetch(
        &mut self,
        job: &Job,
        session: &Session,
        at: At,
        etag: Option<&String>,
    ) -> Result<Option<Fetched>> {
        // One failure may be chance; from the second on, each halves the page.
        let size_at = |strain: u32| self.size.halved(strain.saturating_sub(1));
        let build = |strain| {
            Request::get(self.locate(&at, size_at(strain)).0)
                .unless(etag.filter(|_| size_at(strain) == self.size()).cloned())
                .known(self.has_answered)
        };
        let decode = |response: Response, strain| {
            let (_, start, size) = self.locate(&at, size_at(strain));
            let source = response.url.clone();
            let fetched = match response.status {
                304 => None,
                _ => Some(self.decode(job, session, response, start, size)?),
            };
            Ok((fetched, source, strain))
        };
        let (fetched, source, strain) = session.send(build, decode).await?;
        self.has_answered = true;
        self.size.worked_after(strain.saturating_sub(1));
        let Some((fetched, next)) = fetched else { return Ok(None) };
        // Links and redirects name the repository by its id, which survives a rename.
        self.url.set_path(next.filter(|_| self.follows_links).unwrap_or(source).path());
        self.reached = fetched.end();
        self.loops
            .check(if self.is_nested { &job.slots.key } else { &job.slots.listed }, &fetched)?;
        Ok(Some(fetched))
    }

    /// The page's URL, offset and size.
    fn locate(&self, at: &At, most: usize) -> (Url, usize, usize) {
        let (offset, size) = match at {
            At::Cursor(url) => {
                return (with_parameter(url, "per_page", &most.to_string()), self.reached, most);
            }
            At::Offset(offset) => (*offset, most),
            At::Joining(offset) => (*offset, joining_size(*offset, most)),
        };
        let mut url = with_parameter(&self.url, "per_page", &size.to_string());
        if offset >= size {
            url.query_pairs_mut().append_pair("page", &(offset / size + 1).to_string());
        }
        (url, offset - offset % size, size)
    }

    fn decode(
        &self,
        job: &Job,
        session: &Session,
        response: Response,
        start: usize,
        size: usize,
    ) -> Result<(Fetched, Option<Url>)> {
        let link = response.link(session.api(), "next")?;
        let next = match link.as_ref().map(|url| (url, page_number(url))) {
            None => None,
            Some((_, Some(number))) if number <= start / size + 1 => return Err(Error::LinkLoop),
            Some((_, Some(_))) => Some(At::Offset(start + size)),
            Some((url, None)) => Some(At::Cursor(url.clone())),
        };
        let last = response.link(session.api(), "last")?.as_ref().and_then(page_number);
        let last = last.map(|number| number.saturating_sub(1) * size);
        let etag = response.header("etag").map(str::to_owned);
        let body = match job.list.rewrite {
            Some(rewrite) => rewrite.apply(&response.body)?,
            None => response.body,
        };
        let shape = if self.is_nested { &job.shapes.item } else { job.listed_shape() };
        let page = Page::parse(body, shape, self.wrapper)?;
        Ok((Fetched { page, start, size, next, last, etag }, link))
    }
}

impl Scan<'_> {
    /// The job's list, with further parameters.
    pub(super) fn pager(&self, parameters: &[(&str, &str)]) -> Pager {
        let list = &self.job.list;
        let mut url = match self.position.workflows[..] {
            [only] => self.url(["actions", "workflows", &only.to_string(), "runs"]),
            _ => self.url(list.path.split('/')),
        };
        url.query_pairs_mut().extend_pairs(list.query).extend_pairs(parameters);
        // A wildcard has just seen the repository in its owner's list.
        Pager {
            has_answered: self.is_in_wildcard(),
            ..Pager::new(url, list.wrapper, self.job.per_page)
        }
    }

    pub(super) async fn fetch(&self, pager: &mut Pager, at: At) -> Result<Fetched> {
        let fetched = self.fetch_if_changed(pager, at, None).await?;
        fetched.ok_or_else(|| Error::UnexpectedJson("no body".to_owned()))
    }

    /// None if the page still has that ETag.
    pub(super) async fn fetch_if_changed(
        &self,
        pager: &mut Pager,
        at: At,
        etag: Option<&String>,
    ) -> Result<Option<Fetched>> {
        self.stop_if_spent()?;
        let fetched = pager.fetch(self.job, self.session, at, etag).await?;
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

fn with_parameter(url: &Url, name: &str, value: &str) -> Url {
    let mut changed = url.clone();
    let others = url.query_pairs().filter(|(other, _)| other != name);
    changed.query_pairs_mut().clear().extend_pairs(others).append_pair(name, value);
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
    fn check(&mut self, key: &[Slot], fetched: &Fetched) -> Result<()> {
        let keys = fingerprint(fetched.page.rows().map(|row| row.key(key)));
        let is_echo = *self.pages.entry(keys).or_insert(fetched.start) != fetched.start;
        self.echoes = if is_echo || fetched.page.len() == 0 { self.echoes + 1 } else { 0 };
        let is_revisit = match &fetched.next {
            Some(At::Cursor(url)) => !self.cursors.insert(fingerprint([url])),
            _ => false,
        };
        if is_revisit || self.echoes > MOST_ECHOES { Err(Error::LinkLoop) } else { Ok(()) }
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
