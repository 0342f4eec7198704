//! The table's connection, on a client.

use arrow_schema::SchemaRef;
use pz_github_core::Client;
use pz_plugin_abi::{self as abi, Check, ReadShape, ReadSpec, export};

use crate::reader::Reader;
use crate::{spec, translate};

pub(crate) struct Connection(pub(crate) Client);

impl export::Connection for Connection {
    fn check(&self) -> abi::Result<Check> {
        let (result, mut check) = (self.0.check().map_err(translate::error)?, Check::default());
        (check.ok, check.message) = (result.ok, result.message);
        Ok(check)
    }

    fn read_shape(&self, spec: &ReadSpec) -> abi::Result<ReadShape> {
        let ((entity, options), mut shape) = (spec::resolve(spec, &self.0)?, ReadShape::default());
        (shape.kind, shape.feed) = (entity.kind().name().to_owned(), options.feed == Some(true));
        Ok(shape)
    }

    fn schema(&self, spec: &ReadSpec) -> abi::Result<SchemaRef> {
        let (entity, options) = spec::resolve(spec, &self.0)?;
        self.0.schema(&entity, &options).map_err(translate::error)
    }

    fn plan(&self, spec: &ReadSpec, max_partitions: u32) -> abi::Result<Vec<ReadSpec>> {
        let (entity, options) = spec::resolve(spec, &self.0)?;
        let partitions = self.0.plan(&entity, &options, max_partitions as usize);
        let with = |partition| {
            let mut part = spec.clone();
            part.partition = Some(serde_json::json!(partition));
            part
        };
        let partitions = partitions.map_err(translate::error)?;
        Ok(partitions.map_or_else(|| vec![spec.clone()], |all| all.into_iter().map(with).collect()))
    }

    fn open(&self, spec: &ReadSpec) -> abi::Result<Box<dyn export::Reader>> {
        let (entity, options) = spec::resolve(spec, &self.0)?;
        Ok(Box::new(Reader::new(self.0.read(&entity, &options).map_err(translate::error)?)))
    }

    fn cancel(&self) {
        self.0.cancel();
    }
}
