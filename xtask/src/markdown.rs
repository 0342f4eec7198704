//! The pieces of Markdown that the generated pages and the benchmark use.

/// A table, each of whose rows has as many cells as its heading.
pub fn table<const N: usize>(
    heading: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let lines = [heading.map(String::from), ["---"; N].map(String::from)].into_iter().chain(rows);
    let escape = |cell: String| cell.replace('|', "\\|").replace('\n', " ");
    lines.map(|cells| format!("| {} |\n", cells.map(escape).join(" | "))).collect()
}

pub(crate) fn code(text: impl std::fmt::Display) -> String {
    format!("`{text}`")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_cell_cannot_break_its_row() {
        let table = super::table(["a", "b"], [["x|y".into(), "one\ntwo".into()]]);
        assert_eq!(table, "| a | b |\n| --- | --- |\n| x\\|y | one two |\n");
    }
}
