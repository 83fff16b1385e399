//! How much of the gold annotation is missing.

use treeling_conllu::{Column, RowKind, Sentence};

const COLUMNS: [(&str, Column); 6] = [
    ("LEMMA", Column::Lemma),
    ("UPOS", Column::Upos),
    ("XPOS", Column::Xpos),
    ("FEATS", Column::Feats),
    ("HEAD", Column::Head),
    ("DEPREL", Column::Deprel),
];

/// Returns, for each scored column, its name and the number of words that partial scores leave out.
pub fn blank_cells(gold: &[&Sentence]) -> [(&'static str, usize); 6] {
    let words = || {
        let rows = gold.iter().flat_map(|sentence| sentence.rows());
        rows.filter(|row| row.kind() == RowKind::Word)
    };
    let has_feats = words().any(|row| row.get(Column::Feats) != "_");
    let mut counts = COLUMNS.map(|(name, _)| (name, 0));
    for row in words() {
        // Blank FEATS on a tagged word means "no features".
        let feats_are_known = has_feats && row.get(Column::Upos) != "_";
        for ((_, column), (_, count)) in COLUMNS.into_iter().zip(&mut counts) {
            let is_known = matches!(column, Column::Feats) && feats_are_known;
            *count += usize::from(row.get(column) == "_" && !is_known);
        }
    }
    counts
}
