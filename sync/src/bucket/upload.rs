//! One object of any size, written in parts.

use object_store::MultipartUpload;
use object_store::ObjectStoreExt;

use super::Bucket;
use super::errors::GIVE_ACCESS;
use crate::error::usage;
use crate::{Result, Variables};

/// Some stores want all parts but the last of one size. S3 takes 10,000 of them.
const PART_BYTES: usize = 16 << 20;

/// An object in a bucket that appears only when it is complete. Dropping it leaves the bucket as
/// it was.
///
/// Its calls block, and must not be made on the thread of an async runtime.
#[derive(Debug)]
pub struct Upload {
    object: Bucket,
    waiting: Vec<u8>,
    parts: Option<Box<dyn MultipartUpload>>,
}

impl Upload {
    /// Takes what [`Delta::in_bucket`](crate::Delta::in_bucket) does, and tries the bucket and the
    /// credential at once.
    pub fn new(address: &str, variables: &Variables) -> Result<Self> {
        let object = Bucket::at(address, variables)?;
        if object.prefix.as_ref().is_empty() || address.ends_with('/') {
            return Err(usage!("{object} names no object; add a file's name"));
        }
        match object.entries() {
            // A credential that may only write is enough.
            Err(error) if !error.to_string().contains(GIVE_ACCESS) => Err(error),
            _ => Ok(Self { object, waiting: Vec::new(), parts: None }),
        }
    }

    /// Adds bytes.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.waiting.extend_from_slice(bytes);
        while self.waiting.len() > PART_BYTES {
            let rest = self.waiting.split_off(PART_BYTES);
            let part = std::mem::replace(&mut self.waiting, rest);
            let Self { object, parts, .. } = self;
            object.run("write", "", async {
                let parts = match parts {
                    Some(parts) => parts,
                    None => parts.insert(object.store.put_multipart(&object.prefix).await?),
                };
                parts.put_part(part.into()).await
            })?;
        }
        Ok(())
    }

    /// Makes it appear.
    pub fn finish(mut self) -> Result<()> {
        let (object, last) = (&self.object, std::mem::take(&mut self.waiting));
        object.run("write", "", async {
            let Some(parts) = &mut self.parts else {
                return object.store.put(&object.prefix, last.into()).await;
            };
            parts.put_part(last.into()).await?;
            parts.complete().await
        })?;
        self.parts = None;
        Ok(())
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        // A store charges for parts that were left.
        if let Some(parts) = &mut self.parts {
            _ = self.object.run("write", "", parts.abort());
        }
    }
}
