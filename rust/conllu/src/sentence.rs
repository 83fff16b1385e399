//! A sentence is its own CoNLL-U text with an index of the cells, so writing it loses nothing.

use std::sync::Arc;

use icu_normalizer::ComposingNormalizerBorrowed;

use crate::plus::Extras;

pub(crate) const NFC: ComposingNormalizerBorrowed = ComposingNormalizerBorrowed::new_nfc();
pub(crate) const COLUMNS: usize = 10;

/// One of the ten columns of CoNLL-U.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Column {
    Id,
    Form,
    Lemma,
    Upos,
    Xpos,
    Feats,
    Head,
    Deprel,
    Deps,
    Misc,
}

impl Column {
    pub(crate) const ALL: [Self; COLUMNS] = [
        Self::Id,
        Self::Form,
        Self::Lemma,
        Self::Upos,
        Self::Xpos,
        Self::Feats,
        Self::Head,
        Self::Deprel,
        Self::Deps,
        Self::Misc,
    ];

    pub fn name(self) -> &'static str {
        [
            "ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC",
        ][self as usize]
    }
}

/// What a row stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RowKind {
    Word,
    /// A multiword token, which covers the next `words` words.
    Range {
        words: u32,
    },
    EmptyNode,
}

#[derive(Clone, Debug)]
pub(crate) struct RowIndex {
    /// Where each cell starts in the text, and where the next line does.
    pub starts: [u32; COLUMNS + 1],
    pub kind: RowKind,
    pub line: usize,
}

/// A line of ten cells.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    text: &'a str,
    index: &'a RowIndex,
}

impl<'a> Row<'a> {
    #[inline]
    pub fn get(self, column: Column) -> &'a str {
        self.cell(column as usize)
    }

    pub fn kind(self) -> RowKind {
        self.index.kind
    }

    /// Returns how many words a token has.
    pub fn n_words(self) -> usize {
        match self.kind() {
            RowKind::Range { words } => words as usize,
            _ => 1,
        }
    }

    pub fn line(self) -> usize {
        self.index.line
    }

    pub(crate) fn cells(self) -> [&'a str; COLUMNS] {
        std::array::from_fn(|column| self.cell(column))
    }

    #[inline]
    fn cell(self, column: usize) -> &'a str {
        let starts = &self.index.starts;
        &self.text[starts[column] as usize..starts[column + 1] as usize - 1]
    }
}

/// One sentence of CoNLL-U. It has at least one word, with IDs in order. Nothing is promised of its
/// annotation.
#[derive(Clone, Debug)]
pub struct Sentence {
    pub(crate) text: String,
    pub(crate) rows: Vec<RowIndex>,
    pub(crate) n_words: usize,
    pub(crate) line: usize,
    pub(crate) extras: Option<Arc<Extras>>,
}

impl Sentence {
    /// Returns its CoNLL-U in the ten standard columns, with the closing blank line.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn n_words(&self) -> usize {
        self.n_words
    }

    /// Returns where it starts in its file.
    pub fn line(&self) -> usize {
        self.line
    }

    /// Returns the comment lines, each with its line feed.
    pub fn comments(&self) -> &str {
        &self.text[..self.rows[0].starts[0] as usize]
    }

    pub fn sent_id(&self) -> Option<&str> {
        comment_value(self.comments(), "sent_id")
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let text = self.text.as_str();
        self.rows.iter().map(move |index| Row { text, index })
    }

    /// Returns the syntactic words: neither ranges nor empty nodes.
    pub fn words(&self) -> impl Iterator<Item = Row<'_>> {
        self.rows().filter(|row| row.kind() == RowKind::Word)
    }

    /// Returns what the text is made of: multiword tokens, and the words outside them.
    pub fn tokens(&self) -> impl Iterator<Item = Row<'_>> {
        let mut covered = 0;
        self.rows().filter(move |row| match row.kind() {
            RowKind::Range { words } => {
                covered = words;
                true
            }
            RowKind::Word if covered > 0 => {
                covered -= 1;
                false
            }
            kind => kind == RowKind::Word,
        })
    }

    /// Returns each word's head, or `None` where the cell names neither a word nor ROOT.
    pub fn heads(&self) -> impl Iterator<Item = Option<usize>> {
        self.words()
            .map(|word| number(word.get(Column::Head)).filter(|&head| head <= self.n_words))
    }

    /// Returns the first line whose form or lemma is not in Unicode's composed form.
    pub(crate) fn line_not_nfc(&self) -> Option<usize> {
        // Code points below U+0300, and basic Cyrillic, are composed in any order. Their bytes
        // are ruled out much faster, with no early exit to stop vectorisation.
        let is_doubtful = |byte| byte >= 0xCC && byte != 0xD0 && byte != 0xD1;
        if !self
            .text
            .bytes()
            .fold(false, |found, byte| found | is_doubtful(byte))
        {
            return None;
        }
        let is_composed = |row: &RowIndex| {
            let [start, end] = [Column::Form, Column::Upos].map(|at| row.starts[at as usize]);
            let cells = &self.text[start as usize..end as usize];
            cells.is_ascii() || NFC.is_normalized(cells)
        };
        Some(self.rows.iter().find(|row| !is_composed(row))?.line)
    }

    /// Returns the sentence with forms and lemmas in Unicode's composed form.
    pub fn composed(&self) -> Self {
        self.rewritten(self.comments(), |_, cells| {
            for column in [Column::Form, Column::Lemma] {
                cells[column as usize] = NFC.normalize(&cells[column as usize]).into_owned().into();
            }
        })
    }
}

/// Returns the value of the first comment of the form `# key = value`.
pub(crate) fn comment_value<'a>(lines: &'a str, key: &str) -> Option<&'a str> {
    lines.split('\n').find_map(|line| {
        let after_key = line.strip_prefix('#')?.trim_start().strip_prefix(key)?;
        Some(after_key.trim_start().strip_prefix('=')?.trim())
    })
}

/// Returns a number as CoNLL-U writes it: no sign and no leading zero.
#[inline]
pub(crate) fn number(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'0'] | [b'1'..=b'9', ..] => text.parse().ok(),
        _ => None,
    }
}
