//! Who the driver is, for `AdbcConnectionGetInfo`.

use std::collections::HashSet;
use std::sync::Arc;

use adbc_core::constants::ADBC_VERSION_1_1_0;
use adbc_core::options::InfoCode;
use adbc_core::schemas::GET_INFO_SCHEMA;
use arrow_array::{
    ArrayRef, BooleanArray, Int64Array, RecordBatch, StringArray, UInt32Array, UnionArray,
    new_empty_array,
};
use arrow_schema::{ArrowError, DataType};

/// Each is its code, the member of ADBC's union that holds it, and its place in that member.
const FACTS: [(InfoCode, i8, i32); 6] = [
    (InfoCode::VendorName, 0, 0),
    (InfoCode::DriverName, 0, 1),
    (InfoCode::DriverVersion, 0, 2),
    (InfoCode::VendorSql, 1, 0),
    (InfoCode::VendorSubstrait, 1, 1),
    (InfoCode::DriverAdbcVersion, 2, 0),
];

pub(crate) fn batch(wanted: Option<&HashSet<InfoCode>>) -> Result<RecordBatch, ArrowError> {
    let DataType::Union(fields, _) = GET_INFO_SCHEMA.field(1).data_type() else {
        return Err(ArrowError::SchemaError("ADBC's info value is no union".to_owned()));
    };
    let mut members: Vec<ArrayRef> = vec![
        Arc::new(StringArray::from(vec!["GitHub", "pz-github", env!("CARGO_PKG_VERSION")])),
        Arc::new(BooleanArray::from(vec![false, false])),
        Arc::new(Int64Array::from(vec![i64::from(ADBC_VERSION_1_1_0)])),
    ];
    let unused = fields.iter().skip(members.len());
    members.extend(unused.map(|(_, field)| new_empty_array(field.data_type())));

    let facts = FACTS.iter().filter(|(code, ..)| wanted.is_none_or(|codes| codes.contains(code)));
    let (codes, member_ids, places): (Vec<_>, Vec<_>, Vec<_>) =
        facts.map(|(code, member, place)| (u32::from(code), *member, *place)).collect();
    let values =
        UnionArray::try_new(fields.clone(), member_ids.into(), Some(places.into()), members)?;
    let columns: Vec<ArrayRef> = vec![Arc::new(UInt32Array::from(codes)), Arc::new(values)];
    RecordBatch::try_new(GET_INFO_SCHEMA.clone(), columns)
}
