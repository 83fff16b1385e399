/// Why one sentence cannot be decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error(
        "a score of word {0} is NaN or +inf. Scores must be finite, or -inf to forbid an arc; \
         to force an arc, forbid the word's other heads"
    )]
    NotFinite(usize),
    #[error(
        "no tree is possible, because each one of the kind asked for has an arc of score -inf. \
         Forbid fewer arcs"
    )]
    NoTree,
    #[error(
        "every tree needs an arc that scores over 1e11 less than its word's best, which is too \
         far apart for probabilities. Mask fewer arcs"
    )]
    TooFarApart,
    #[error("{words} words are more than the limit of {limit}. Split the sentence")]
    TooLong { words: usize, limit: usize },
    #[error("the work was cancelled")]
    Cancelled,
}

/// Why a batch cannot be decoded.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("scores must have the shape [n+1, n+1] or [batch, n+1, n+1], not {0:?}.")]
    Shape(Vec<usize>),
    #[error("{lengths} lengths were given for {sentences} sentences. Give one for each.")]
    LengthCount { lengths: usize, sentences: usize },
    #[error(
        "sentence {sentence}: its length is {length}, but the scores have room for 0 to {room} \
         words. Lengths count words without ROOT."
    )]
    Length {
        sentence: usize,
        length: i64,
        room: usize,
    },
    #[error("sentence {sentence}: {fault}.")]
    Sentence { sentence: usize, fault: Fault },
}
