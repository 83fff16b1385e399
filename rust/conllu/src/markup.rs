//! Lines that hold text among other things: JSON records, numbered sentences and tags.

use crate::Cause;
use crate::check::UPOS;

/// What surrounds the text in a file that is read as prose.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Markup {
    #[default]
    None,
    /// A JSON object a line, with the text in its field `text`.
    JsonLines,
    /// A sentence a line, after a number and a tab.
    Numbered,
    /// WikiExtractor's `<doc>` tags, each on a line of its own.
    Documents,
}

/// Returns the field `text` of a line of JSON Lines.
pub fn json_text(line: &str) -> Result<String, Cause> {
    let record = serde_json::from_str::<serde_json::Value>(line.trim_start_matches('\u{FEFF}'));
    let record = record.map_err(|error| Cause::Json(error.column()))?;
    let text = record["text"].as_str().ok_or(Cause::NoTextField)?;
    Ok(text.to_owned())
}

/// Returns the sentence in a line of the Leipzig corpora or of Tatoeba's downloads.
pub(crate) fn numbered_text(line: &str) -> Option<&str> {
    let is_number = |cell: &str| !cell.is_empty() && cell.bytes().all(|b| b.is_ascii_digit());
    let is_null = |cell: &str| cell == r"\N";
    let is_language = |cell: &str| {
        is_null(cell)
            || (2..=4).contains(&cell.len()) && cell.bytes().all(|b| b.is_ascii_lowercase())
    };
    let is_date = |cell: &str| {
        let year = cell.split_once('-').map_or("", |(year, _)| year);
        is_null(cell) || year.len() == 4 && is_number(year)
    };
    let cells = Vec::from_iter(line.trim_start_matches('\u{FEFF}').trim_end().split('\t'));
    let text = match cells[1..] {
        [text] => text,
        [language, text] if is_language(language) => text,
        [language, text, date] | [language, text, _, _, date]
            if is_language(language) && is_date(date) =>
        {
            text
        }
        [text, other_id, _translation] if is_number(other_id) => text,
        _ => return None,
    };
    let is_label = text == "_" || UPOS.contains(&text);
    (is_number(cells[0].trim()) && !is_label).then_some(text)
}

/// Returns the name of the tag that `text` starts with, be it an opening or a closing one.
pub(crate) fn leading_tag(text: &str) -> Option<&str> {
    let (inside, _) = text.strip_prefix('<')?.split_once('>')?;
    let mut parts = inside
        .trim_start_matches('/')
        .split([' ', '\t', '\r', '\n', '/']);
    let is_name = |name: &&str| name.starts_with(|c: char| c.is_alphabetic() || "?!".contains(c));
    parts.next().filter(is_name)
}

/// Returns the name of the tag that is all of a line.
pub(crate) fn lone_tag(line: &str) -> Option<&str> {
    let line = line.trim_start_matches('\u{FEFF}').trim();
    leading_tag(line).filter(|_| line.ends_with('>') && !line[1..].contains(['<', '\t']))
}

/// Returns whether a tag of a vertical file stands between sentences.
pub(crate) fn is_sentence_boundary(tag: &str) -> bool {
    is_sentence_tag(tag) || ["p", "paragraph", "doc", "text"].contains(&tag)
}

pub(crate) fn is_sentence_tag(tag: &str) -> bool {
    ["s", "sentence"].contains(&tag)
}

/// Returns a word of a vertical file, without XML's five predefined entities.
pub(crate) fn unescaped(word: &str) -> String {
    let entities = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&apos;", "'"),
        ("&amp;", "&"),
    ];
    let replace = |word: String, (entity, mark): (&str, &str)| word.replace(entity, mark);
    entities.into_iter().fold(word.to_owned(), replace)
}
