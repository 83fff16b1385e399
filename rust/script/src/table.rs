//! Reading a scheme's table. `docs/transliteration.md` describes the format.

use std::collections::HashSet;

use rustc_hash::FxHashMap;

use crate::letters::{is_separator, lower, script_of_letter};
use crate::normalize::NFC;
use crate::rule::{Neighbours, Rule};

const MAX_RULES_PER_LETTER: usize = 1000;

/// What is wrong with a table, and on which line.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct TableError {
    pub line: usize,
    cause: Cause,
}

#[derive(Debug, PartialEq, thiserror::Error)]
enum Cause {
    #[error(
        "expected 2 to 4 columns separated by tabs, found {0}. Write the letters, a tab, and \
         their Latin spellings, with _ for none."
    )]
    Columns(usize),
    #[error("{0} sources have {1} spellings. Give one for each, with _ for none.")]
    Unpaired(usize, usize),
    #[error("'{0:.40}' is not a character that a word can hold. Write it like U+0301.")]
    Character(String),
    #[error(
        "'{0:.40}' already has another spelling here, on line {1}. Delete one, or add a context."
    )]
    Conflict(String, usize),
    #[error(
        "over {MAX_RULES_PER_LETTER} rules start with '{0}'. Write rules for letters, not words."
    )]
    TooMany(char),
    #[error(
        "the third and fourth columns hold the neighbouring letters of the original script, but \
         have '{0:.40}'. Move remarks to a line that starts with #."
    )]
    Context(String),
}

/// The rules of a scheme.
#[derive(Default)]
pub(crate) struct Table {
    pub name: Option<String>,
    pub version: Option<String>,
    /// By first letter, in the order to try them: longest first, then those with a context.
    pub rules: FxHashMap<char, Vec<Rule>>,
}

impl Table {
    pub fn parse(text: &str) -> Result<Self, TableError> {
        let mut table = Self::default();
        let mut by_letter: FxHashMap<char, Vec<(usize, Rule)>> = FxHashMap::default();
        for (line, row) in (1..).zip(text.trim_start_matches('\u{FEFF}').lines()) {
            let fail = |cause| TableError { line, cause };
            let cells: Vec<_> = row.split('\t').map(unquoted).collect();
            if let Some(comment) = cells[0].strip_prefix('#') {
                match comment
                    .split_once('=')
                    .map(|(key, value)| (key.trim(), value.trim()))
                {
                    Some(("name", name)) => table.name = Some(name.to_owned()),
                    Some(("version", version)) => table.version = Some(version.to_owned()),
                    _ => {}
                }
            } else if cells.iter().any(|cell| !cell.is_empty()) {
                for rule in parse_row(&cells).map_err(fail)? {
                    let rivals = by_letter.entry(rule.source[0]).or_default();
                    check_rivals(&rule, rivals).map_err(fail)?;
                    rivals.push((line, rule));
                }
            }
        }
        let mut written: Vec<_> = by_letter.into_values().flatten().collect();
        written.sort_by(|a, b| (a.0, &a.1.source).cmp(&(b.0, &b.1.source)));
        table.index(written.into_iter().map(|(_, rule)| rule).collect());
        Ok(table)
    }

    /// Files the rules under their first letters. Capitals follow their small letters, unless the
    /// table has its own rules for them.
    fn index(&mut self, written: Vec<Rule>) {
        let sources: HashSet<_> = written.iter().map(|rule| &rule.source).collect();
        let capitals = written.iter().flat_map(Rule::capitalized);
        let derived = capitals.filter(|rule| !sources.contains(&rule.source));
        for rule in written.iter().cloned().chain(derived) {
            self.rules.entry(rule.source[0]).or_default().push(rule);
        }
        for rules in self.rules.values_mut() {
            rules.sort_by_key(|rule| (std::cmp::Reverse(rule.source.len()), !rule.has_context()));
            rules.dedup();
        }
    }
}

/// Returns the cell without the quotation marks that spreadsheets put around some.
fn unquoted(cell: &str) -> String {
    let cell = cell.trim();
    match cell
        .strip_prefix('"')
        .and_then(|cell| cell.strip_suffix('"'))
    {
        Some(inside) if !inside.replace("\"\"", "").contains('"') => inside.replace("\"\"", "\""),
        _ => cell.to_owned(),
    }
}

fn parse_row(cells: &[String]) -> Result<Vec<Rule>, Cause> {
    if cells.len() < 2 || cells.iter().skip(4).any(|cell| !cell.is_empty()) {
        return Err(Cause::Columns(cells.len()));
    }
    let column = |index: usize| -> Result<Vec<_>, _> {
        let cell = cells.get(index).map_or("", String::as_str);
        cell.split_whitespace().map(unescaped).collect()
    };
    let (sources, mut spellings) = (column(0)?, column(1)?);
    let (after, before) = (column(2)?.concat(), column(3)?.concat());
    let is_remark = |cell: &&String| cell.contains(|c: char| c.is_ascii_alphanumeric());
    if let Some(cell) = [&after, &before].into_iter().find(is_remark)
        && !sources.iter().any(|source| is_remark(&source))
    {
        return Err(Cause::Context(cell.clone()));
    }
    if spellings.len() <= 1 {
        spellings = vec![spellings.concat(); sources.len().max(1)];
    }
    if sources.len() != spellings.len() {
        return Err(Cause::Unpaired(sources.len(), spellings.len()));
    }
    let rule = |(source, latin): (String, String)| {
        if source.is_empty() {
            return Err(Cause::Character("_".to_owned()));
        }
        Ok(Rule {
            after: neighbours(&after, &source),
            before: neighbours(&before, &source),
            source: source.chars().collect(),
            latin,
        })
    };
    sources.into_iter().zip(spellings).map(rule).collect()
}

fn unescaped(item: &str) -> Result<String, Cause> {
    let text = match item.strip_prefix("U+") {
        Some(hex) => u32::from_str_radix(hex, 16)
            .ok()
            .and_then(char::from_u32)
            .map(String::from),
        None if item == "_" => Some(String::new()),
        None => Some(item.to_owned()),
    };
    let text = text.filter(|text| !text.contains(is_separator));
    text.map(|text| NFC.normalize(&text).into_owned())
        .ok_or_else(|| Cause::Character(item.to_owned()))
}

fn neighbours(cell: &str, source: &str) -> Option<Neighbours> {
    (!cell.is_empty()).then(|| Neighbours {
        letters: cell.chars().filter(|&c| c != '#').map(lower).collect(),
        edge_of: source
            .chars()
            .find_map(script_of_letter)
            .filter(|_| cell.contains('#')),
    })
}

fn check_rivals(rule: &Rule, rivals: &[(usize, Rule)]) -> Result<(), Cause> {
    if rivals.len() >= MAX_RULES_PER_LETTER {
        return Err(Cause::TooMany(rule.source[0]));
    }
    let conflicts = |other: &Rule| {
        (&other.source, &other.after, &other.before) == (&rule.source, &rule.after, &rule.before)
            && other.latin != rule.latin
    };
    match rivals.iter().find(|(_, other)| conflicts(other)) {
        Some(&(line, _)) => Err(Cause::Conflict(rule.source_text(), line)),
        None => Ok(()),
    }
}
