//! Tests that cross a boundary.
