//! Text that may quote a server, on its way to a terminal or a log.

use std::io::Write;

/// An error travels in HTTP/2 headers, and pz keeps only the last 8 KiB of stderr.
const MOST_BYTES: usize = 6 << 10;
const CUT: &str = " [...] ";

/// One line of bounded length, free of terminal escapes. A long one loses its middle, because a
/// message ends with its remedy.
pub(crate) fn printable(text: &str) -> String {
    let line = text.replace(char::is_control, " ");
    if line.len() <= MOST_BYTES {
        return line;
    }
    let kept = (MOST_BYTES - CUT.len()) / 2;
    let (head, tail) = (line.floor_char_boundary(kept), line.ceil_char_boundary(line.len() - kept));
    [&line[..head], CUT, &line[tail..]].concat()
}

/// Writes a line to stderr. Unlike `eprintln!`, it does not panic once pz is gone.
pub(crate) fn report(message: &str) {
    drop(writeln!(std::io::stderr(), "{}", printable(message)));
}

#[cfg(test)]
mod tests {
    use super::{MOST_BYTES, printable};

    #[test]
    fn escapes_and_line_breaks_become_spaces() {
        assert_eq!(printable("a\x1b[2Jb\r\nc\u{9b}d é"), "a [2Jb  c d é");
    }

    #[test]
    fn a_long_message_keeps_its_start_and_its_remedy() {
        let line = printable(&format!("cause: {}; check token", "🐛".repeat(100_000)));
        assert!(line.len() <= MOST_BYTES);
        assert!(line.starts_with("cause: 🐛") && line.ends_with("🐛; check token"));
    }
}
