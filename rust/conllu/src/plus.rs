//! CoNLL-U Plus, whose first line names the columns, and CoNLL-X, whose last two are not UD's.
//!
//! A sentence always holds the ten standard columns. The others travel beside them.

use std::sync::Arc;

use crate::sentence::{COLUMNS, comment_value, number};
use crate::{Cause, Column, Sentence};

const CONLL_X: &str = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL PHEAD PDEPREL";

/// The names of a file's columns, each with the standard column that it means, if any.
#[derive(Debug)]
pub(crate) struct Header(Vec<(String, Option<Column>)>);

/// What a sentence's file has beyond plain CoNLL-U.
#[derive(Debug)]
pub(crate) struct Extras {
    pub header: Arc<Header>,
    /// For each row, its cells in the columns that are not standard.
    pub rows: Vec<Vec<String>>,
}

impl Header {
    /// Returns the header that a line declares, or `None` if it is any other line.
    pub fn of_line(line: &str) -> Option<Result<Self, Cause>> {
        let line = line.trim_matches([' ', '\t', '"']);
        comment_value(line, "global.columns").map(Self::new)
    }

    fn new(names: &str) -> Result<Self, Cause> {
        let mut header = Self(Vec::new());
        for name in names.split_whitespace() {
            if header.names().any(|other| is_same_column(name, other)) {
                return Err(Cause::RepeatedColumn(name.to_owned()));
            }
            header.0.push((name.to_owned(), standard_column(name)));
        }
        if !header.has(Column::Form) {
            return Err(Cause::NoFormColumn);
        }
        Ok(header)
    }

    pub fn is_standard(&self) -> bool {
        self.0
            .iter()
            .map(|(_, column)| *column)
            .eq(Column::ALL.map(Some))
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str())
    }

    fn extra_names(&self) -> impl Iterator<Item = &str> {
        let extra = self.0.iter().filter(|(_, column)| column.is_none());
        extra.map(|(name, _)| name.as_str())
    }

    fn has(&self, column: Column) -> bool {
        self.0.iter().any(|(_, own)| *own == Some(column))
    }

    /// Returns whether a line that starts with `#` is a word, as it can be where ID does not come
    /// first.
    pub fn is_row(&self, line: &str) -> bool {
        let is_full = || line.trim_end().split('\t').count() == self.0.len();
        self.0[0].1 != Some(Column::Id) && self.0.len() > 1 && is_full()
    }

    /// Returns a row as a line of the ten standard columns, and its other cells. A file with no ID
    /// column has its rows numbered by their `position`.
    pub fn split(&self, line: &str, position: usize) -> Result<(String, Vec<String>), Cause> {
        let mut cells = Vec::from_iter(line.split('\t').map(|cell| cell.trim_matches(' ')));
        while cells.len() > self.0.len() && cells.last() == Some(&"") {
            cells.pop();
        }
        if cells.len() != self.0.len() {
            let (declared, found) = (self.0.len(), cells.len());
            return Err(Cause::DeclaredColumns { declared, found });
        }
        let id = position.to_string();
        let (mut standard, mut extra) = (["_"; COLUMNS], Vec::new());
        standard[Column::Id as usize] = &id;
        for (cell, (_, column)) in cells.into_iter().zip(&self.0) {
            match column {
                Some(column) => standard[*column as usize] = cell,
                None if cell.is_empty() => extra.push("_".to_owned()),
                None => extra.push(cell.to_owned()),
            }
        }
        Ok((standard.join("\t"), extra))
    }
}

impl Extras {
    /// Returns whether they are CoNLL-X's projective copy of the tree.
    pub fn is_conll_x(&self) -> bool {
        self.header.names().eq(CONLL_X.split(' '))
    }
}

impl Sentence {
    /// Returns the columns that its file declares, or `None` for plain CoNLL-U.
    pub fn declared_columns(&self) -> Option<Vec<&str>> {
        Some(self.extras.as_ref()?.header.names().collect())
    }

    /// Returns the columns of its file, and then any standard ones that have been filled since.
    pub fn needed_columns(&self) -> Vec<&str> {
        let Some(extras) = &self.extras else {
            return Column::ALL.map(Column::name).into();
        };
        let is_filled = |column| self.rows().any(|row| row.get(column) != "_");
        let is_needed = |column| match column {
            Column::Id => is_filled(Column::Head), // only heads refer to it
            column => is_filled(column),
        };
        let added = Column::ALL
            .into_iter()
            .filter(|&column| !extras.header.has(column) && is_needed(column));
        let names = extras.header.names();
        names.chain(added.map(|column| column.name())).collect()
    }

    /// Returns its text in these columns, with `_` in those that it lacks, and with no header.
    pub fn in_columns(&self, names: &[&str]) -> String {
        let extra_index = |name| {
            let mut own = self.extras.as_ref()?.header.extra_names();
            own.position(|other| is_same_column(name, other))
        };
        let places = Vec::from_iter(
            names
                .iter()
                .map(|name| (standard_column(name), extra_index(name))),
        );
        let comments = self.comments().split_inclusive('\n');
        let mut text: String = comments
            .filter(|line| Header::of_line(line).is_none())
            .collect();
        for (index, row) in self.rows().enumerate() {
            let cells = places.iter().map(|place| match (place, &self.extras) {
                ((Some(column), _), _) => row.get(*column),
                ((_, Some(at)), Some(extras)) => &extras.rows[index][*at],
                _ => "_",
            });
            text += &Vec::from_iter(cells).join("\t");
            text.push('\n');
        }
        text + "\n"
    }

    /// Returns the sentence with PHEAD and PDEPREL moved out of DEPS and MISC. A bare number in
    /// DEPS gives them away.
    pub(crate) fn without_conll_x(self) -> Self {
        let deps = || self.words().map(|word| word.get(Column::Deps));
        if !deps().any(|cell| number(cell).is_some()) || deps().any(|cell| cell.contains(':')) {
            return self;
        }
        let mut rows = Vec::new();
        let mut sentence = self.rewritten(self.comments(), |_, cells| {
            let last_two = cells[Column::Deps as usize..].iter_mut();
            let moved = last_two.map(|cell| std::mem::replace(cell, "_".into()).into_owned());
            rows.push(moved.collect());
        });
        let header = Arc::new(Header::new(CONLL_X).expect("the names are fixed"));
        sentence.extras = Some(Arc::new(Extras { header, rows }));
        sentence
    }
}

/// Returns the first line of a file with these columns.
pub fn header_line(names: &[&str]) -> String {
    format!("# global.columns = {}\n", names.join(" "))
}

/// Returns `names`, and then those of `more` that are other columns.
pub fn merge_columns<'a>(mut names: Vec<&'a str>, more: Vec<&'a str>) -> Vec<&'a str> {
    for name in more {
        if !names.iter().any(|other| is_same_column(name, other)) {
            names.push(name);
        }
    }
    names
}

fn is_same_column(name: &str, other: &str) -> bool {
    let column = standard_column(name);
    name == other || column.is_some() && column == standard_column(other)
}

fn standard_column(name: &str) -> Option<Column> {
    match name.to_ascii_uppercase().as_str() {
        // Their names in UD v1.
        "UPOSTAG" => Some(Column::Upos),
        "XPOSTAG" => Some(Column::Xpos),
        name => Column::ALL.into_iter().find(|column| column.name() == name),
    }
}
