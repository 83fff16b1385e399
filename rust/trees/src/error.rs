/// Why one sentence cannot be decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SentenceError {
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
    #[error(
        "word {word} has the head {head}. A head is 0 for ROOT, another word's number, or -1 if unknown"
    )]
    BadHead { word: usize, head: i64 },
    #[error(
        "the given head of word {0} has the score -inf, so the tree is impossible. Allow that arc"
    )]
    ForbiddenHead(usize),
    #[error("the given heads have several roots. To allow that, pass single_root=False")]
    ManyRoots,
    #[error("the given heads are no tree, because word {0} is in a cycle. Correct them")]
    Cycle(usize),
    #[error("the given arc to word {0} is not projective. To allow that, pass projective=False")]
    Crossing(usize),
    #[error(
        "no tree of the kind asked for has all the given heads. Give fewer, or allow more trees"
    )]
    NoCompletion,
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
    #[error(
        "the second array must have the shape {expected:?} to match the scores, not {given:?}."
    )]
    Mismatch {
        expected: Vec<usize>,
        given: Vec<usize>,
    },
    #[error("sentence {sentence}: {fault}.")]
    Sentence {
        sentence: usize,
        fault: SentenceError,
    },
}
