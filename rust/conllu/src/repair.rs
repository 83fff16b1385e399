//! Undoing what editors and spreadsheets do to CoNLL-U, where that can mean only one thing.

use std::borrow::Cow;

use crate::Column;
use crate::parse::Block;
use crate::sentence::{COLUMNS, comment_value};

pub(crate) fn is_comment(line: &str) -> bool {
    line.trim_start_matches([' ', '"']).starts_with('#')
}

pub(crate) fn is_blank(line: &str) -> bool {
    !line.starts_with(|c: char| c.is_ascii_digit())
        && line
            .split('\t')
            .all(|cell| matches!(cell.trim(), "" | "\"\""))
}

pub(crate) fn repaired(block: &Block, lenient: bool) -> Block {
    let is_quoted = has_spreadsheet_quotes(block);
    let rows_are_padded = block
        .lines()
        .any(|(_, line)| !is_comment(line) && line.ends_with(' '));
    let mut clean = Block::default();
    let mut dropped_misc = None;
    for (number, line) in block.lines() {
        let mut cells: Vec<_> = line.split('\t').map(|cell| tidy(cell, is_quoted)).collect();
        if is_comment(line) {
            // A comment may end in a space, which must then come back as it came.
            let is_metadata = ["sent_id", "text"]
                .iter()
                .any(|key| comment_value(line, key).is_some());
            let comment = if is_quoted {
                cells.join("\t").trim_end().to_owned()
            } else if rows_are_padded || is_metadata || line.ends_with('\t') {
                line.trim_matches([' ', '\t']).to_owned()
            } else {
                line.trim_start().to_owned()
            };
            clean.push(number, &comment);
            continue;
        }
        while cells.len() > COLUMNS && cells.last().is_some_and(|cell| cell.is_empty()) {
            cells.pop();
        }
        if cells.len() == COLUMNS {
            for cell in &mut cells[Column::Lemma as usize..] {
                if cell.is_empty() {
                    *cell = "_".into();
                }
            }
            if lenient
                && cells[0]
                    .split_once('-')
                    .is_some_and(|(first, last)| first == last)
            {
                dropped_misc = cells.pop();
                continue;
            }
            let misc = &mut cells[Column::Misc as usize];
            if let Some(dropped) = dropped_misc.take().filter(|_| misc == "_") {
                *misc = dropped; // SpaceAfter stood on the range
            }
        }
        clean.push(number, &cells.join("\t"));
    }
    clean
}

fn tidy(cell: &str, is_quoted: bool) -> Cow<'_, str> {
    let cell = cell.trim_matches(' ');
    match inside_quotes(cell) {
        Some(inside) if is_quoted => inside.trim_matches(' ').replace("\"\"", "\"").into(),
        _ => cell.into(),
    }
}

fn inside_quotes(cell: &str) -> Option<&str> {
    let inside = cell.strip_prefix('"')?.strip_suffix('"')?;
    inside
        .split("\"\"")
        .all(|part| !part.contains('"'))
        .then_some(inside)
}

/// Returns whether a spreadsheet has quoted the block's cells. A word may itself stand in quotation
/// marks. They are a spreadsheet's only if every cell with such a mark is quoted as spreadsheets do
/// it, and something else points to one.
fn has_spreadsheet_quotes(block: &Block) -> bool {
    let mut has_sign = block.is_padded;
    for (_, line) in block.lines() {
        has_sign |= line.ends_with('\t');
        for (column, cell) in line
            .split('\t')
            .enumerate()
            .filter(|(_, cell)| cell.contains('"'))
        {
            let Some(inside) = inside_quotes(cell.trim_matches(' ')) else {
                return false;
            };
            let is_label = [Column::Id, Column::Upos, Column::Feats, Column::Deprel]
                .iter()
                .any(|&label| label as usize == column);
            has_sign |= is_label || inside.contains('"');
        }
    }
    has_sign
}
