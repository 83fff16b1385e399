//! Formats that are not read. They are known by their beginning, so as not to be taken for prose.

use serde_json::Value;

use crate::markup::{json_text, leading_tag};

/// Returns the name of the format. `lines` are those of `beginning` that are not blank, and both
/// may be cut short.
pub(crate) fn unsupported_format(beginning: &str, lines: &[&str]) -> Option<&'static str> {
    if beginning.starts_with(r"{\rtf") {
        Some("RTF (rich text)")
    } else if is_xml(beginning) {
        Some(kind_of_xml(beginning))
    } else if is_json(beginning, lines) {
        Some(match json_text(lines[0]) {
            Ok(_) => "JSON Lines",
            Err(_) => "JSON other than JSON Lines with a field 'text'",
        })
    } else if has_backslash_markers(lines) {
        Some("backslash-marked text, such as the interlinear glosses of Toolbox or Shoebox")
    } else {
        None
    }
}

/// Returns whether the text starts with a brace, a quoted key and a colon.
pub(crate) fn starts_like_record(text: &str) -> bool {
    let after_key = || {
        let key = text.strip_prefix('{')?.trim_start().strip_prefix('"')?;
        Some(key.split_once('"')?.1.trim_start())
    };
    after_key().is_some_and(|rest| rest.starts_with(':'))
}

fn is_xml(beginning: &str) -> bool {
    let Some(tag) = leading_tag(beginning) else {
        return false;
    };
    // A transcript may start with a tag such as <laughs>, but it closes few or none.
    let closed = beginning.matches("</").count() + beginning.matches("/>").count();
    ["?xml", "!doctype", "html"].contains(&tag.to_lowercase().as_str())
        || closed > 0 && beginning.ends_with('>')
        || closed >= 10 && 500 * closed > beginning.len()
}

fn kind_of_xml(beginning: &str) -> &'static str {
    let kinds = [
        ("<interlinear-text", "FLEx's interlinear XML (.flextext)"),
        ("<annotation_document", "ELAN's XML (.eaf)"),
        ("<!doctype html", "HTML"),
        ("<html", "HTML"),
    ];
    let beginning = beginning.to_lowercase();
    let found = kinds.into_iter().find(|(tag, _)| beginning.contains(tag));
    found.map_or("XML", |(_, name)| name)
}

fn is_json(beginning: &str, lines: &[&str]) -> bool {
    // A citation such as [1] is valid JSON too.
    if !beginning.starts_with(['{', '[']) || !beginning.contains('"') {
        return false;
    }
    let mut values = serde_json::Deserializer::from_str(beginning).into_iter::<Value>();
    let is_valid = values.all(|value| match value {
        Ok(value) => value.is_object() || value.is_array(),
        Err(error) => error.is_eof(),
    });
    // Python writes NaN, which is not valid.
    let records = beginning.trim_start_matches(['[', ' ', '\t', '\r', '\n']);
    is_valid || starts_like_record(records) && lines[0].ends_with(['{', '[', '}', ']', ','])
}

fn has_backslash_markers(lines: &[&str]) -> bool {
    let is_marked = |line: &str| {
        let word = line.split([' ', '\t']).next().unwrap_or(line);
        word.strip_prefix('\\').is_some_and(|marker| {
            marker.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
                && marker
                    .chars()
                    .all(|c| c.is_alphanumeric() || "_-@".contains(c))
        })
    };
    let marked = lines.iter().filter(|line| is_marked(line)).count();
    // A field may go on over several lines.
    marked >= 2 && (2 * marked > lines.len() || is_marked(lines[0]) && 4 * marked > lines.len())
}
