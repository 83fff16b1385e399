//! Telling formats apart by their beginning. Damaged CoNLL-U counts as CoNLL-U, so that it gets an
//! error.

use crate::check::UPOS;
use crate::markup::{
    Markup, is_sentence_boundary, is_sentence_tag, json_text, lone_tag, numbered_text,
};
use crate::sentence::comment_value;
use crate::unsupported::{starts_like_record, unsupported_format};
use crate::{Cause, Format};

pub(crate) enum Content {
    Conllu,
    Prose(Markup),
    Words,
    Vertical { has_tags: bool },
}

/// Returns how to read an input that starts with `beginning`, or the name of a format that is not
/// read.
pub(crate) fn content_of(beginning: &str, format: Format) -> Result<Content, Cause> {
    let beginning = beginning.trim_start_matches('\u{FEFF}').trim();
    let lines = || {
        let lines = beginning.split(['\n', '\r']).map(str::trim);
        Vec::from_iter(lines.filter(|line| !line.is_empty()))
    };
    let refuse = |lines: &[&str]| match unsupported_format(beginning, lines) {
        Some(name) => Err(Cause::Unsupported(name)),
        None => Ok(()),
    };
    Ok(match format {
        Format::Text => Content::Prose(Markup::None),
        Format::Lines => Content::Prose(markup_of(&lines())),
        Format::Words => Content::Words,
        Format::Vertical => Content::Vertical {
            has_tags: is_tagged_vertical(&lines()),
        },
        Format::Conllu => {
            if !beginning.starts_with(['#', '1']) {
                refuse(&lines())?;
            }
            Content::Conllu
        }
        Format::Auto | Format::Bulk => {
            let lines = lines();
            if is_tagged_vertical(&lines) {
                return Ok(Content::Vertical { has_tags: true });
            }
            let markup = markup_of(&lines);
            if markup != Markup::None {
                return Ok(Content::Prose(markup));
            }
            refuse(&lines)?;
            let is_conllu = match format {
                Format::Bulk => is_mostly_conllu(beginning),
                _ => looks_like_conllu(beginning),
            };
            if is_conllu || is_numbered_words(&lines) {
                Content::Conllu
            } else {
                Content::Prose(Markup::None)
            }
        }
    })
}

/// Returns the markup that surrounds the text. `lines` are not blank, and the last may be cut
/// short.
fn markup_of(lines: &[&str]) -> Markup {
    let Some(first) = lines.first() else {
        return Markup::None;
    };
    if first.starts_with("<doc id=") && lone_tag(first).is_some() {
        Markup::Documents
    } else if is_json_lines(lines) {
        Markup::JsonLines
    } else if is_numbered(lines) && !is_numbered_words(lines) {
        Markup::Numbered
    } else {
        Markup::None
    }
}

fn is_json_lines(lines: &[&str]) -> bool {
    // The first record may be longer than all that is looked at.
    if let [line] = lines
        && line.len() > 10_000
        && matches!(json_text(line), Err(Cause::Json(_)))
    {
        return starts_like_record(line);
    }
    let records = lines.iter().filter(|line| starts_like_record(line)).count();
    2 * records > lines.len() && lines.iter().any(|line| json_text(line).is_ok())
        || 2 * records == lines.len() && json_text(lines[0]).is_ok()
}

fn is_numbered(lines: &[&str]) -> bool {
    let numbered = lines.iter().filter_map(|line| numbered_text(line)).count();
    2 * numbered > lines.len() && !lines.iter().any(|line| is_metadata(line))
}

/// Returns whether it is words that are numbered, from 1 in each sentence: CoNLL-U that lacks
/// columns.
fn is_numbered_words(lines: &[&str]) -> bool {
    let firsts = lines.iter().filter(|line| line.starts_with("1\t")).count();
    let with_space = lines.iter().filter(|line| line.contains(' ')).count();
    firsts > 1 && 2 * with_space < lines.len() && is_numbered(lines)
}

/// Returns whether it has a word a line among tags on lines of their own, as for the Corpus
/// Workbench or Sketch Engine.
fn is_tagged_vertical(lines: &[&str]) -> bool {
    let tags = Vec::from_iter(lines.iter().filter_map(|line| lone_tag(line)));
    if !tags.iter().any(|tag| is_sentence_boundary(tag)) {
        return false;
    }
    let rows = Vec::from_iter(lines.iter().filter(|line| lone_tag(line).is_none()));
    let is_word = |row: &str| {
        let form = row.split('\t').next().unwrap_or(row);
        !form.contains(' ') && !form.contains("</")
    };
    let words = rows.iter().filter(|row| is_word(row)).count();
    let with_columns = rows.iter().filter(|row| row.contains('\t')).count();
    let other_tags = tags
        .iter()
        .filter(|&&tag| !is_sentence_boundary(tag) && tag != "g");
    let has_sentences = tags.iter().any(|tag| is_sentence_tag(tag));
    (has_sentences || 2 * with_columns > rows.len())
        && 2 * words > rows.len()
        && 4 * words >= other_tags.count()
}

fn looks_like_conllu(beginning: &str) -> bool {
    beginning.split(['\n', '\r']).any(|line| {
        let line = line.trim_start_matches(['\u{FEFF}', '"', ' ']);
        is_metadata(line) || looks_like_row(line)
    })
}

fn is_metadata(line: &str) -> bool {
    let keys = ["sent_id", "text", "newdoc id", "global.columns"];
    keys.iter().any(|key| comment_value(line, key).is_some())
}

/// Returns whether most lines look like CoNLL-U. In a large corpus some line looks like anything,
/// so there most lines must.
fn is_mostly_conllu(beginning: &str) -> bool {
    let lines = beginning.split(['\n', '\r']);
    let rows = lines.filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let (alike, other): (Vec<_>, Vec<_>) = rows.partition(|line| looks_like_conllu(line));
    let is_plus = comment_value(beginning.trim_start_matches('"'), "global.columns").is_some();
    is_plus && beginning.starts_with(['#', '"'])
        || looks_like_conllu(beginning) && alike.len() >= other.len()
}

/// Returns whether the line has a number and then many tabs, or blanks and tags between any likely
/// separators.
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
