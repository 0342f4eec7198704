//! A C function table for sources of Arrow batches, with both of its sides in safe Rust.
