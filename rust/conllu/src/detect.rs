//! Telling CoNLL-U from prose. Damaged CoNLL-U counts as CoNLL-U, so that it gets an error.

use crate::check::UPOS;
use crate::sentence::comment_value;

pub(crate) fn looks_like_conllu(beginning: &str) -> bool {
    beginning.split(['\n', '\r']).any(|line| {
        let line = line.trim_start_matches(['\u{FEFF}', '"', ' ']);
        let keys = ["sent_id", "text", "newdoc id", "global.columns"];
        keys.iter().any(|key| comment_value(line, key).is_some()) || looks_like_row(line)
    })
}

/// In a large corpus some line looks like anything, so there most lines must.
pub(crate) fn is_mostly_conllu(beginning: &str) -> bool {
    let lines = beginning.split(['\n', '\r']);
    let rows = lines.filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let (alike, other): (Vec<_>, Vec<_>) = rows.partition(|line| looks_like_conllu(line));
    looks_like_conllu(beginning) && alike.len() >= other.len()
}

/// A number, then many tabs, or blanks and tags between any likely separators.
fn looks_like_row(line: &str) -> bool {
    if !line.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let tabs = line.trim_end().matches('\t').count();
    let labels = line
        .split(['\t', ' ', ',', ';', '|', '"'])
        .filter(|&cell| cell == "_" || cell != "X" && UPOS.contains(&cell))
        .count();
    tabs >= 5 || labels >= 2 || tabs >= 2 && labels >= 1
}
