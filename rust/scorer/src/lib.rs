//! The metrics of the CoNLL 2018 shared task (Zeman et al., 2018, section 4).

mod align;
mod blanks;
mod corpus;
mod error;
mod metrics;

use std::collections::HashSet;

use treeling_conllu::{Labels, Sentence};

pub use crate::blanks::blank_cells;
use crate::corpus::Corpus;
pub use crate::error::{ScoreError, Side};
pub use crate::metrics::Counts;

/// Which words count.
#[derive(Clone, Copy, Default)]
pub struct Scope<'a> {
    /// Leave out blank gold cells, and metrics for which all are blank.
    pub partial: bool,
    /// Count only words with one of these forms, and give only the metrics over words.
    pub forms: Option<&'a HashSet<String>>,
    /// The indices of gold sentences whose text is not scored, on either side.
    pub left_out: &'a [usize],
    /// Labels other than UD's are compared whole, and have no metrics over content words.
    pub labels: Labels,
}

/// Returns the counts for each metric, under its official name and in the official order.
pub fn score(
    gold: &[&Sentence],
    system: &[&Sentence],
    scope: Scope,
) -> Result<Vec<(&'static str, Counts)>, ScoreError> {
    compare(gold, system, scope, &|gold, system| {
        metrics::count(gold, system, scope)
    })
}

/// The words that are scored on each side, and how they pair.
pub struct Alignment {
    /// For each scored gold word, the system word that stands for it.
    pub partners: Vec<Option<usize>>,
    /// The scored system words that stand for no gold word.
    pub unpaired: Vec<usize>,
}

/// Aligns the words as for the scores. System words are numbered through all sentences.
pub fn alignment(
    gold: &[&Sentence],
    system: &[&Sentence],
    left_out: &[usize],
) -> Result<Alignment, ScoreError> {
    let scope = Scope {
        partial: true,
        left_out,
        ..Scope::default()
    };
    compare(gold, system, scope, &|gold, system| {
        let partners = align::align(&gold.words, &system.words);
        let scored = gold.words.iter().zip(&partners);
        let scored = scored.filter(|(word, _)| gold.is_scored(&word.span));
        Alignment {
            partners: scored.map(|(_, &partner)| partner).collect(),
            unpaired: align::unpaired(gold, system, &partners),
        }
    })
}

fn compare<T>(
    gold: &[&Sentence],
    system: &[&Sentence],
    scope: Scope,
    measure: &dyn Fn(&Corpus, &Corpus) -> T,
) -> Result<T, ScoreError> {
    match compare_exactly(gold, system, scope, measure) {
        Err(ScoreError::Text(_)) => {
            // One file may only have been saved with decomposed accents.
            let [gold, system] =
                [gold, system].map(|side| side.iter().map(|s| s.composed()).collect::<Vec<_>>());
            compare_exactly(
                &Vec::from_iter(&gold),
                &Vec::from_iter(&system),
                scope,
                measure,
            )
        }
        result => result,
    }
}

fn compare_exactly<T>(
    gold: &[&Sentence],
    system: &[&Sentence],
    scope: Scope,
    measure: &dyn Fn(&Corpus, &Corpus) -> T,
) -> Result<T, ScoreError> {
    let (gold, system) = rayon::join(
        || Corpus::new(gold, Side::Gold),
        || Corpus::new(system, Side::System),
    );
    let (mut gold, system) = (gold?, system?);
    gold.leave_out(scope.left_out);
    if let Some(line) = gold.line_without_head().filter(|_| !scope.partial) {
        return Err(ScoreError::BlankHead(line));
    }
    if gold.text != system.text {
        let common = gold
            .text
            .chars()
            .zip(system.text.chars())
            .take_while(|(a, b)| a == b);
        let at = common.map(|(c, _)| c.len_utf8()).sum();
        return Err(ScoreError::Text([gold.excerpt(at), system.excerpt(at)]));
    }
    Ok(measure(&gold, &system))
}
