//! The lines of one sentence to a `Sentence`: ten cells to a row, and IDs in order.

use wide::u8x16;

use crate::repair::repaired;
use crate::sentence::{COLUMNS, RowIndex, comment_value, number};
use crate::{Cause, Column, Problem, RowKind, Sentence};

/// The lines of one sentence, none of them blank.
#[derive(Default)]
pub(crate) struct Block {
    /// Each line with a line feed.
    pub text: String,
    /// For each line, its number in the file and where its line feed is in `text`.
    pub ends: Vec<(usize, usize)>,
    /// Whether the blank line after it had tabs, as a spreadsheet writes it.
    pub is_padded: bool,
}

impl Block {
    pub fn push(&mut self, number: usize, line: &str) {
        self.text.push_str(line);
        self.ends.push((number, self.text.len()));
        self.text.push('\n');
    }

    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        let mut start = 0;
        self.ends.iter().map(move |&(number, end)| {
            (
                number,
                &self.text[std::mem::replace(&mut start, end + 1)..end],
            )
        })
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
        self.is_padded = false;
    }

    pub fn problem(&self, line: usize, cause: Cause) -> Problem {
        cause.at(line, comment_value(&self.text, "sent_id"))
    }

    /// Returns the sentence that the lines make. Nearly every sentence is tidy, and is indexed in
    /// one pass with no repair.
    pub fn parse(&self, lenient: bool) -> Result<Sentence, Problem> {
        match self.index() {
            Ok((sentence, true)) => Ok(sentence),
            _ => Ok(repaired(self, lenient).index()?.0),
        }
    }

    /// Returns the sentence, and whether it is tidy: no padding, quoting or empty cell.
    pub fn index(&self) -> Result<(Sentence, bool), Problem> {
        let mut rows = Vec::with_capacity(self.ends.len());
        let mut ids = Numbering::default();
        let mut is_tidy = true;
        let mut start = 0;
        for (line, text) in self.lines() {
            let fail = |cause| self.problem(line, cause);
            if !text.starts_with('#') {
                let starts = cell_starts(text).map_err(fail)?;
                let cell = |column: usize| starts[column] as usize..starts[column + 1] as usize - 1;
                let kind = ids.advance(&text[cell(0)], line).map_err(fail)?;
                if cell(Column::Form as usize).is_empty() {
                    return Err(fail(Cause::EmptyForm));
                }
                is_tidy &= (1..COLUMNS).all(|column| is_plain(&text.as_bytes()[cell(column)]));
                let starts = starts.map(|offset| start + offset);
                rows.push(RowIndex { starts, kind, line });
            } else if rows.is_empty() {
                is_tidy &= !text.ends_with([' ', '\t']);
            } else {
                return Err(fail(Cause::MisplacedComment));
            }
            start += text.len() as u32 + 1;
        }
        let line = self.ends.first().map_or(1, |&(line, _)| line);
        if let Some((line, first, last)) = ids.range.filter(|range| range.2 > ids.words) {
            return Err(self.problem(line, Cause::Range(format!("{first}-{last}"))));
        }
        if ids.words == 0 {
            return Err(self.problem(line, Cause::NoWords));
        }
        let sentence = Sentence {
            text: [&self.text, "\n"].concat(),
            rows,
            n_words: ids.words,
            line,
            extras: None,
        };
        Ok((sentence, is_tidy))
    }
}

#[inline]
fn is_plain(cell: &[u8]) -> bool {
    !matches!(cell, [] | [b' ', ..] | [.., b' '] | [b'"', .., b'"'])
}

#[inline]
fn cell_starts(line: &str) -> Result<[u32; COLUMNS + 1], Cause> {
    let mut starts = [0; 16];
    let mut columns = 1;
    // Cells are too short for memchr to pay, and too irregular for a branch on each byte.
    for (start, chunk) in (1..).step_by(64).zip(line.as_bytes().chunks(64)) {
        let mut tabs = tab_bits(chunk);
        while tabs != 0 {
            starts[columns % 16] = start + tabs.trailing_zeros();
            columns += 1;
            tabs &= tabs - 1;
        }
    }
    if columns != COLUMNS {
        return Err(wrong_columns(line, columns));
    }
    starts[COLUMNS] = line.len() as u32 + 1;
    Ok(std::array::from_fn(|column| starts[column]))
}

/// Returns a bit for each of up to 64 bytes, set where it is a tab.
#[inline]
fn tab_bits(chunk: &[u8]) -> u64 {
    let mut padded = [0; 64];
    padded[..chunk.len()].copy_from_slice(chunk);
    let tab = u8x16::splat(b'\t');
    let lanes = padded.as_chunks().0.iter().rev();
    lanes.fold(0, |bits, &lane| {
        bits << 16 | u64::from(u8x16::from(lane).simd_eq(tab).to_bitmask())
    })
}

#[cold]
fn wrong_columns(line: &str, columns: usize) -> Cause {
    if is_header_row(line) {
        return Cause::HeaderRow;
    }
    let is_row = line
        .trim_start_matches('"')
        .starts_with(|c: char| c.is_ascii_digit());
    [(';', "semicolons"), (',', "commas"), (' ', "spaces")]
        .into_iter()
        .find(|&(mark, _)| {
            is_row && columns < COLUMNS && line.split([mark, '\t']).count() >= COLUMNS
        })
        .filter(|_| columns < COLUMNS / 2)
        .map_or(Cause::Columns(columns), |(_, name)| Cause::Separator(name))
}

#[derive(Default)]
struct Numbering {
    words: usize,
    empty_nodes: usize,
    /// The latest range: its line, and its first and last word.
    range: Option<(usize, usize, usize)>,
}

impl Numbering {
    #[inline]
    fn advance(&mut self, id: &str, line: usize) -> Result<RowKind, Cause> {
        let next = self.words + 1;
        if number(id) == Some(next) {
            (self.words, self.empty_nodes) = (next, 0);
            return Ok(RowKind::Word);
        }
        let pair = |mark| {
            let (left, right) = id.split_once(mark)?;
            number(left).zip(number(right))
        };
        let found = id.to_owned();
        if let Some((first, last)) = pair('-') {
            let overlaps = self.range.is_some_and(|(_, _, covered)| covered >= first);
            if first != next || last < first || overlaps {
                return Err(Cause::Range(found));
            } else if first == last {
                return Err(Cause::OneWordRange(found));
            }
            self.range = Some((line, first, last));
            let words = (last - first + 1) as u32;
            Ok(RowKind::Range { words })
        } else if let Some(node) = pair('.') {
            self.empty_nodes += 1;
            if node == (self.words, self.empty_nodes) {
                return Ok(RowKind::EmptyNode);
            }
            let expected = format!("{}.{} or {next}", self.words, self.empty_nodes);
            Err(Cause::Order { found, expected })
        } else if is_header_row(id) {
            Err(Cause::HeaderRow)
        } else if is_date(id) {
            Err(Cause::Date(found))
        } else if number(id).is_some() {
            let expected = next.to_string();
            Err(Cause::Order { found, expected })
        } else {
            Err(Cause::Id(found))
        }
    }
}

fn is_header_row(line: &str) -> bool {
    let first = line.split(['\t', ',', ';']).next().unwrap_or(line);
    first.trim_matches(['"', ' ']).eq_ignore_ascii_case("ID")
}

/// Returns whether the ID is like `2-Jan`, `01.02.2025`, `1/2/25`, or a spreadsheet's count of days
/// since 1900.
fn is_date(id: &str) -> bool {
    let parts: Vec<_> = id.split(['-', '/', '.', ' ']).collect();
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
    let is_month = |part: &str| part.chars().count() >= 3 && part.chars().all(char::is_alphabetic);
    match parts[..] {
        [days] => number(days).is_some_and(|days| (36_000..60_000).contains(&days)),
        [a, b] => is_digits(a) && (is_month(b) || id.contains('/')) || is_month(a) && is_digits(b),
        _ => parts.iter().filter(|part| is_digits(part)).count() >= 2,
    }
}
