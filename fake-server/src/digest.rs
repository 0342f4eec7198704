//! Values that look random, yet are the same on every run.

use ring::digest::{Context, SHA256};

/// Forty hex digits that depend on every part.
pub(crate) fn hex(parts: &[&[u8]]) -> String {
    let mut context = Context::new(&SHA256);
    parts.iter().for_each(|part| context.update(part));
    context.finish().as_ref()[..20].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The place of `value` in a shuffle by `seed` (the SplitMix64 finaliser).
pub(crate) fn shuffled(seed: u64, value: u64) -> u64 {
    let mut bits = seed.wrapping_add(value.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
