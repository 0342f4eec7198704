//! Wording that several messages share.

/// `; did you mean 'x'?`, or nothing if no name is close.
pub fn did_you_mean<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let typed: String = typed.chars().take(64).flat_map(char::to_lowercase).collect();
    let likeness = |name| (strsim::normalized_damerau_levenshtein(&typed, name), name);
    let close = names.into_iter().map(likeness).filter(|(likeness, _)| *likeness >= 0.6);
    let closest = close.max_by(|a, b| a.0.total_cmp(&b.0));
    closest.map(|(_, name)| format!("; did you mean '{name}'?")).unwrap_or_default()
}

/// Text that a user gave, fit to be quoted.
pub(crate) fn quoted(text: &str) -> String {
    format!("'{:.200}'", text.escape_debug().to_string())
}
