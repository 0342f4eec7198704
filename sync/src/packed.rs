//! A large value that is kept compressed between uses. A run holds the state of every kind for every
//! repository, and works on few kinds at a time.

use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Stands for its value, which it unpacks when that is needed.
pub(crate) struct Packed<T> {
    value: OnceLock<T>,
    /// The value as JSON in Snappy. None once the value may have changed.
    bytes: Option<Box<[u8]>>,
}

impl<T: Serialize> Packed<T> {
    /// Frees the value until its next use.
    pub(crate) fn pack(&mut self) {
        let encode =
            |value| snap::raw::Encoder::new().compress_vec(&serde_json::to_vec(value).ok()?).ok();
        self.bytes = self.bytes.take().or_else(|| Some(encode(self.value.get()?)?.into()));
        if self.bytes.is_some() {
            self.value.take();
        }
    }
}

impl<T: DeserializeOwned> Deref for Packed<T> {
    type Target = T;

    #[expect(clippy::expect_used, reason = "only `pack` writes the bytes")]
    fn deref(&self) -> &T {
        let decode = |bytes| {
            serde_json::from_slice(&snap::raw::Decoder::new().decompress_vec(bytes).ok()?).ok()
        };
        self.value.get_or_init(|| self.bytes.as_deref().and_then(decode).expect("it was packed"))
    }
}

impl<T: DeserializeOwned> DerefMut for Packed<T> {
    #[expect(clippy::expect_used, reason = "`deref` has set it")]
    fn deref_mut(&mut self) -> &mut T {
        _ = Self::deref(self);
        self.bytes = None;
        self.value.get_mut().expect("it is unpacked")
    }
}

impl<T> From<T> for Packed<T> {
    fn from(value: T) -> Self {
        Self { value: value.into(), bytes: None }
    }
}

impl<T: Default> Default for Packed<T> {
    fn default() -> Self {
        T::default().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_between_two_packs_is_kept() {
        let mut list = Packed::from(vec![7; 1000]);
        list.pack();
        assert!(list.value.get().is_none() && list.bytes.as_ref().unwrap().len() < 200);
        list.push(8);
        list.pack();
        assert_eq!((list.len(), list.last()), (1001, Some(&8)));
    }
}
