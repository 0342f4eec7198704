//! Rows as they are, and rows as lists show them, which can be a while behind.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::Time;

pub(crate) type Rows<T> = Arc<[Arc<T>]>;

#[derive(Debug)]
pub(crate) struct Table<T, K = u64> {
    pub current: BTreeMap<K, Arc<T>>,
    pub listing: Listing<T, K>,
}

impl<T, K> Default for Table<T, K> {
    fn default() -> Self {
        Self { current: BTreeMap::new(), listing: Listing::default() }
    }
}

impl<T, K: Ord + Clone> Table<T, K> {
    /// Writes a row, or deletes it with `None`, and says whether there was one. Lists follow at
    /// `due`, or at once.
    pub(crate) fn write(&mut self, key: K, row: Option<Arc<T>>, due: Option<Time>) -> bool {
        self.listing.write(key.clone(), row.clone(), due);
        set(&mut self.current, key, row)
    }

    pub(crate) fn get(&self, key: &K) -> Option<&T> {
        self.current.get(key).map(Arc::as_ref)
    }

    pub(crate) fn last_key(&self) -> Option<K> {
        self.current.keys().next_back().cloned()
    }

    pub(crate) fn map<'a, R>(&'a self, each: impl Fn(&'a T) -> R) -> Vec<R> {
        self.flat_map(|it| [each(it)])
    }

    pub(crate) fn flat_map<'a, I: IntoIterator>(
        &'a self,
        each: impl Fn(&'a T) -> I,
    ) -> Vec<I::Item> {
        self.current.values().flat_map(|it| each(it)).collect()
    }

    /// A row as lists show it, or as it is if they do not show it yet.
    pub(crate) fn find(&self, key: &K) -> Option<&T> {
        self.listing.rows.get(key).or_else(|| self.current.get(key)).map(Arc::as_ref)
    }

    /// The rows that are shown, and then the newer versions that are not.
    pub(crate) fn versions(&self) -> impl Iterator<Item = &T> {
        self.listing.versions().map(Arc::as_ref)
    }
}

#[derive(Debug)]
pub(crate) struct Listing<T, K = u64> {
    rows: BTreeMap<K, Arc<T>>,
    /// Changes that are not shown yet, oldest first.
    pending: Vec<(Time, K, Option<Arc<T>>)>,
    /// Sorted selections, kept until the next change so that paging does not sort again.
    views: Mutex<BTreeMap<String, Rows<T>>>,
}

impl<T, K> Default for Listing<T, K> {
    fn default() -> Self {
        Self { rows: BTreeMap::new(), pending: Vec::new(), views: Mutex::default() }
    }
}

impl<T, K: Ord + Clone> Listing<T, K> {
    pub(crate) fn write(&mut self, key: K, row: Option<Arc<T>>, due: Option<Time>) {
        match due {
            Some(due) => self.pending.push((due, key, row)),
            None => {
                // An older change that is slower must not undo this one.
                self.pending.retain(|(_, other, _)| *other != key);
                set(&mut self.rows, key, row);
                self.views.get_mut().clear();
            }
        }
    }

    /// The rows that are shown at `now`.
    pub(crate) fn at(&mut self, now: Time) -> &BTreeMap<K, Arc<T>> {
        if self.pending.is_empty() {
            return &self.rows;
        }
        for (due, key, row) in std::mem::take(&mut self.pending) {
            self.write(key, row, (due > now).then_some(due));
        }
        &self.rows
    }

    /// The rows that `rank` gives a place, in its order. `name` must identify `rank`.
    pub(crate) fn view<R: Ord>(
        &mut self,
        now: Time,
        name: String,
        rank: impl Fn(&T) -> Option<R>,
    ) -> Rows<T> {
        self.at(now);
        self.sorted(name, rank)
    }

    /// The rows that were shown at the last call of [`at`](Self::at).
    pub(crate) fn shown(&self) -> &BTreeMap<K, Arc<T>> {
        &self.rows
    }

    /// Like [`view`](Self::view), of the rows that are [`shown`](Self::shown).
    pub(crate) fn sorted<R: Ord>(&self, name: String, rank: impl Fn(&T) -> Option<R>) -> Rows<T> {
        let mut views = self.views.lock();
        let view = views.entry(name).or_insert_with(|| {
            let mut ranked: Vec<_> =
                self.rows.values().filter_map(|row| Some((rank(row)?, row))).collect();
            ranked.sort_by(|a, b| a.0.cmp(&b.0));
            ranked.into_iter().map(|(_, row)| Arc::clone(row)).collect()
        });
        Arc::clone(view)
    }

    /// Every version that is shown or is yet to be.
    pub(crate) fn versions(&self) -> impl Iterator<Item = &Arc<T>> {
        self.rows.values().chain(self.pending.iter().filter_map(|(_, _, row)| row.as_ref()))
    }
}

fn set<K: Ord, V>(map: &mut BTreeMap<K, V>, key: K, value: Option<V>) -> bool {
    match value {
        Some(value) => map.insert(key, value),
        None => map.remove(&key),
    }
    .is_some()
}
