//! New sentences from old ones, with some cells replaced.

use std::borrow::Cow;
use std::sync::Arc;

use crate::plus::Extras;
use crate::sentence::{COLUMNS, RowIndex};
use crate::{Cause, Column, Row, RowKind, Sentence};

/// New values for the words' cells. What is not given stays as it is.
#[derive(Default)]
pub struct Annotation<'a> {
    pub labels: Vec<(Column, Vec<&'a str>)>,
    pub heads: Option<Vec<Option<usize>>>,
    /// All the comment lines, each with its line feed.
    pub comments: Option<&'a str>,
    /// Leave the cells of an enhanced graph that are filled.
    pub keeps_graph: bool,
}

impl Sentence {
    /// Returns a copy with the cells of `annotation`. If the tree changes, an enhanced graph is
    /// replaced by a copy of the new tree. It cannot just be blanked: empty nodes need one, and a
    /// file has it in all sentences or in none.
    pub fn annotated(&self, annotation: &Annotation) -> Result<Self, Cause> {
        self.check_fit(annotation)?;
        let tree_changes = annotation.heads.is_some()
            || annotation
                .labels
                .iter()
                .any(|(column, _)| *column == Column::Deprel);
        let is_enhanced = |row: Row| match row.kind() {
            RowKind::Word => row.get(Column::Deps) != "_",
            kind => kind == RowKind::EmptyNode,
        };
        let mirrors_tree = tree_changes && self.rows().any(is_enhanced);
        let heads = annotation
            .heads
            .clone()
            .unwrap_or_else(|| self.heads().collect());
        let root = heads.iter().position(|&head| head == Some(0));
        let mut word = 0;
        let may_mirror = |deps: &str| mirrors_tree && (deps == "_" || !annotation.keeps_graph);
        let comments = annotation.comments.unwrap_or(self.comments());
        let mut annotated = self.rewritten(comments, |kind, cells| match kind {
            RowKind::Word => {
                for (column, values) in &annotation.labels {
                    cells[*column as usize] = values[word].into();
                }
                if annotation.heads.is_some() {
                    cells[Column::Head as usize] =
                        heads[word].map_or("_".into(), |head| head.to_string().into());
                }
                if may_mirror(&cells[Column::Deps as usize]) {
                    cells[Column::Deps as usize] =
                        arc(heads[word], &cells[Column::Deprel as usize]);
                }
                word += 1;
            }
            RowKind::EmptyNode if may_mirror(&cells[Column::Deps as usize]) => {
                cells[Column::Deps as usize] = arc(root.map(|root| root + 1), "_");
            }
            _ => {}
        });
        if tree_changes && !annotation.keeps_graph {
            // CoNLL-X's last two columns describe the old tree.
            annotated.extras.take_if(|extras| extras.is_conll_x());
        }
        Ok(annotated)
    }

    /// Returns a copy in which each of `tokens` has the MISC at its position in `misc`.
    pub fn with_token_misc(&self, misc: &[&str]) -> Result<Self, Cause> {
        let tokens = Vec::from_iter(self.tokens());
        if misc.len() != tokens.len() {
            let (found, tokens) = (misc.len(), tokens.len());
            return Err(Cause::TokenCount { found, tokens });
        }
        check_new_cells(Column::Misc, misc, tokens.iter().copied())?;
        let mut pending = tokens.iter().zip(misc).peekable();
        Ok(self.rewritten(self.comments(), |_, cells| {
            let id = &cells[Column::Id as usize];
            if let Some((_, &value)) = pending.next_if(|(token, _)| token.get(Column::Id) == id) {
                cells[Column::Misc as usize] = value.into();
            }
        }))
    }

    /// Returns a copy with no enhanced graph: DEPS is blank, and the empty nodes are gone.
    pub fn without_graph(&self) -> Self {
        self.without_empty_nodes(|cells| cells[Column::Deps as usize] = "_".into())
    }

    /// Returns a copy that version 1 of CoNLL-U allows: it has no empty nodes, and `_` for each
    /// space in FORM and LEMMA.
    pub fn as_version_1(&self) -> Self {
        self.without_empty_nodes(|cells| {
            for column in [Column::Form, Column::Lemma] {
                cells[column as usize] = cells[column as usize].replace(' ', "_").into();
            }
        })
    }

    /// Returns a copy without empty nodes, and with each other row as `edit` leaves it.
    fn without_empty_nodes<'a>(&'a self, edit: impl Fn(&mut [Cow<'a, str>; COLUMNS])) -> Self {
        let mut copy = Self::begin(self.comments().to_owned(), self.line);
        let is_kept = |row: &Row| row.kind() != RowKind::EmptyNode;
        for row in self.rows().filter(is_kept) {
            let mut cells = row.cells().map(Cow::Borrowed);
            edit(&mut cells);
            copy.push_row(row.kind(), row.line(), &cells);
        }
        if let Some(extras) = &self.extras {
            let pairs = self.rows().zip(&extras.rows);
            let kept = pairs.filter(|(row, _)| is_kept(row));
            copy.extras = Some(Arc::new(Extras {
                header: extras.header.clone(),
                rows: kept.map(|(_, cells)| cells.clone()).collect(),
            }));
        }
        copy.end()
    }

    fn check_fit(&self, annotation: &Annotation) -> Result<(), Cause> {
        let words = self.n_words;
        let check_length = |column: Column, found| match column.name() {
            column if found != words => Err(Cause::Length {
                column,
                found,
                words,
            }),
            _ => Ok(()),
        };
        for (column, values) in &annotation.labels {
            check_length(*column, values.len())?;
            check_new_cells(*column, values, self.words())?;
        }
        let is_comment = |line: &&str| line.starts_with('#') && line.ends_with('\n');
        let mut lines = annotation.comments.unwrap_or("").split_inclusive('\n');
        if let Some(line) = lines.find(|line| !is_comment(line) || line.contains('\r')) {
            return Err(Cause::Comment(line.to_owned()));
        }
        if let Some(heads) = &annotation.heads {
            check_length(Column::Head, heads.len())?;
            if let Some(head) = heads.iter().flatten().find(|&&head| head > words) {
                let head = head.to_string();
                return Err(Cause::Head { head, words });
            }
        }
        Ok(())
    }

    /// Returns a copy with the given comment lines, and each row as `edit` leaves it. `edit` must
    /// keep IDs, and write no tab, line break or empty cell.
    pub(crate) fn rewritten<'a>(
        &'a self,
        comments: &str,
        mut edit: impl FnMut(RowKind, &mut [Cow<'a, str>; COLUMNS]),
    ) -> Self {
        let mut copy = Self::begin(comments.to_owned(), self.line);
        copy.text.reserve(self.text.len());
        copy.extras.clone_from(&self.extras);
        for row in self.rows() {
            let mut cells = row.cells().map(Cow::Borrowed);
            edit(row.kind(), &mut cells);
            copy.push_row(row.kind(), row.line(), &cells);
        }
        copy.end()
    }

    pub(crate) fn begin(comments: String, line: usize) -> Self {
        Self {
            text: comments,
            rows: Vec::new(),
            n_words: 0,
            line,
            extras: None,
        }
    }

    pub(crate) fn push_row(
        &mut self,
        kind: RowKind,
        line: usize,
        cells: &[impl AsRef<str>; COLUMNS],
    ) {
        let mut starts = [self.text.len() as u32; COLUMNS + 1];
        for (column, cell) in cells.iter().enumerate() {
            self.text.push_str(cell.as_ref());
            self.text
                .push(if column + 1 < COLUMNS { '\t' } else { '\n' });
            starts[column + 1] = self.text.len() as u32;
        }
        self.n_words += usize::from(kind == RowKind::Word);
        self.rows.push(RowIndex { starts, kind, line });
    }

    pub(crate) fn end(mut self) -> Self {
        self.text.push('\n');
        self
    }
}

fn arc(head: Option<usize>, deprel: &str) -> Cow<'static, str> {
    match (head, deprel) {
        (None, _) => "_".into(),
        (Some(0), "_") => "0:root".into(),
        (Some(head), "_") => format!("{head}:dep").into(),
        (Some(head), _) => format!("{head}:{deprel}").into(),
    }
}

/// Checks those of `values` that differ from the cells of `rows`: what the file had may stay.
fn check_new_cells<'a>(
    column: Column,
    values: &[&str],
    rows: impl Iterator<Item = Row<'a>>,
) -> Result<(), Cause> {
    let pairs = values.iter().zip(rows);
    let new = pairs.map(|(&value, row)| if value == row.get(column) { "_" } else { value });
    check_cells(column, &Vec::from_iter(new))
}

pub(crate) fn check_cells(column: Column, values: &[&str]) -> Result<(), Cause> {
    let is_unfit = |value: &&str| value.trim().is_empty() || value.contains(['\t', '\n', '\r']);
    values.iter().position(is_unfit).map_or(Ok(()), |word| {
        Err(Cause::Cell {
            column: column.name(),
            word: word + 1,
            value: values[word].to_owned(),
        })
    })
}
