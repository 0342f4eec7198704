//! First pages that several kinds of one set ask for, such as that of a repository's runs.
//!
//! Such a page was fetched after the set was listed, so it holds all up to the set's cutoff. A kind
//! gets it once: if it comes back, it wants to know what has changed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{Cursor, Read as _};

use flate2::Compression;
use flate2::bufread::{DeflateDecoder, DeflateEncoder};
use parking_lot::Mutex;
use url::Url;

use super::pager::RawPage;

/// Of compressed bodies. Once that much is waiting, further kinds ask by themselves.
const MAX_BYTES: usize = 16 << 20;

type Kinds = BTreeSet<&'static str>;

#[derive(Debug, Default)]
pub(in crate::scan) struct SharedPages {
    /// By the path of a list.
    readers: BTreeMap<&'static str, Kinds>,
    kept: Mutex<Kept>,
}

#[derive(Debug, Default)]
struct Kept {
    pages: HashMap<Url, Packed>,
    bytes: usize,
    /// Used again for each page, for the same reason as the transport's.
    encoder: Option<DeflateEncoder<Cursor<Vec<u8>>>>,
    decoder: Option<DeflateDecoder<Cursor<Vec<u8>>>>,
}

#[derive(Debug)]
pub(super) struct Packed {
    /// Without its body.
    page: RawPage,
    body: Vec<u8>,
    waiting: Kinds,
}

/// One kind's use of the pages of one list.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sharing<'a> {
    pages: &'a SharedPages,
    readers: &'a Kinds,
    kind: &'static str,
}

impl SharedPages {
    /// From the path of each list that is read, with the kind that reads it.
    pub(in crate::scan) fn new(reads: impl Iterator<Item = (&'static str, &'static str)>) -> Self {
        let mut readers = BTreeMap::<_, Kinds>::new();
        reads.for_each(|(path, kind)| _ = readers.entry(path).or_default().insert(kind));
        readers.retain(|_, kinds| kinds.len() > 1);
        Self { readers, kept: Mutex::default() }
    }

    pub(super) fn of(&self, path: &str, kind: &'static str) -> Option<Sharing<'_>> {
        let readers = self.readers.get(path).filter(|it| it.contains(kind))?;
        Some(Sharing { pages: self, readers, kind })
    }
}

impl Sharing<'_> {
    pub(super) fn take(self, url: &Url) -> Option<RawPage> {
        let mut kept = self.pages.kept.lock();
        let packed = kept.pages.get_mut(url).filter(|it| it.waiting.contains(self.kind))?;
        packed.waiting.remove(self.kind);
        let mut page = packed.page.clone();
        let (body, is_last) = (Cursor::new(packed.body.clone()), packed.waiting.is_empty());
        let decoder = kept.decoder.get_or_insert_with(|| DeflateDecoder::new(Cursor::default()));
        decoder.reset(body);
        decoder.read_to_string(&mut page.body).ok()?;
        if is_last {
            kept.remove(url);
        }
        Some(page)
    }

    /// None if there is no room.
    pub(super) fn pack(self, page: &RawPage) -> Option<Packed> {
        let mut kept = self.pages.kept.lock();
        if kept.bytes >= MAX_BYTES {
            return None;
        }
        let (mut body, mut waiting) = (Vec::new(), self.readers.clone());
        let new = || DeflateEncoder::new(Cursor::default(), Compression::fast());
        let encoder = kept.encoder.get_or_insert_with(new);
        encoder.reset(Cursor::new(page.body.clone().into()));
        encoder.read_to_end(&mut body).ok()?;
        body.shrink_to_fit();
        waiting.remove(self.kind);
        Some(Packed { page: RawPage { body: String::new(), ..page.clone() }, body, waiting })
    }

    /// Also without a page, so that nobody gets one that is older than what this kind has seen.
    pub(super) fn keep(self, url: Url, packed: Option<Packed>) {
        let mut kept = self.pages.kept.lock();
        kept.remove(&url);
        if let Some(packed) = packed {
            kept.bytes += packed.body.len();
            kept.pages.insert(url, packed);
        }
    }
}

impl Kept {
    fn remove(&mut self, url: &Url) {
        self.bytes -= self.pages.remove(url).map_or(0, |it| it.body.len());
    }
}
