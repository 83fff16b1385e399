//! Why two files cannot be scored.

use treeling_conllu::Problem;

/// The gold file or the system file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Gold,
    System,
}

/// Why two files cannot be scored.
#[derive(Debug, PartialEq)]
pub enum ScoreError {
    /// Heads that cannot be part of a tree.
    Tree(Side, Problem),
    /// The token at this line is nothing but spaces.
    BlankToken(Side, usize),
    /// Gold has no head at this line, and scoring is not partial.
    BlankHead(usize),
    /// The texts part. For each side that has not ended: the line, and what comes next.
    Text([Option<(usize, String)>; 2]),
}

impl ScoreError {
    /// Returns the message, given what the gold and the system file are called.
    pub fn describe(&self, names: &[String; 2]) -> String {
        match self {
            Self::Tree(side, problem) => format!("{}, {problem}", names[*side as usize]),
            Self::BlankToken(side, line) => format!(
                "{}, line {line}: FORM is nothing but spaces. Fill in the word.",
                names[*side as usize]
            ),
            Self::BlankHead(line) => format!(
                "{}, line {line}: HEAD is blank. Fill it in, or leave blank cells out of the \
                 scores (--partial).",
                names[0]
            ),
            Self::Text(places) => {
                let [gold, system] = [0, 1].map(|side| match &places[side] {
                    Some((line, text)) => format!("{}, line {line}, has '{text:.80}'", names[side]),
                    None => format!("{} has ended", names[side]),
                });
                format!(
                    "the texts differ: {gold} where {system}. Score a parse of the same \
                     sentences, in the same order."
                )
            }
        }
    }
}
