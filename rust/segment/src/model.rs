//! All that a segmenter stores, and how it is learned.

use serde::{Deserialize, Serialize};

use crate::habits::Habits;
use crate::lexicon::Lexicon;
use crate::multiword::MultiwordExpander;
use crate::rules::Context;
use crate::sentences::SentenceSplitter;
use crate::tokens::Tokenizer;
use crate::{Token, Treebank};

const FOLDS: usize = 8;

/// The weights correct the rules of this version. A change to the rules needs a new one.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
enum Version {
    #[default]
    #[serde(rename = "2")]
    Two,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Model {
    version: Version,
    pub lexicon: Lexicon,
    pub tokens: Tokenizer,
    pub sentences: SentenceSplitter,
    pub multiwords: MultiwordExpander,
}

/// A part of the treebank, with the lexicon of the other parts. Its words are then as often unknown
/// as those of new text.
pub(crate) struct Fold<'a> {
    /// It has one sentence more than the part, which shows what follows the last.
    pub treebank: Treebank,
    /// How many of the tokens belong to the part.
    pub n_tokens: usize,
    lexicon: Lexicon,
    habits: &'a Habits,
}

impl Fold<'_> {
    pub fn context(&self) -> Context<'_> {
        Context {
            lexicon: &self.lexicon,
            habits: self.habits,
        }
    }
}

impl Model {
    pub fn context<'a>(&'a self, habits: &'a Habits) -> Context<'a> {
        let lexicon = &self.lexicon;
        Context { lexicon, habits }
    }

    pub fn learn(&self, sentences: &[&Vec<Token>]) -> Self {
        let lexicon = self.lexicon.with_treebank(sentences.iter().copied());
        let habits = Habits::of(&Treebank::new(sentences).text, &lexicon);
        let size = sentences.len().div_ceil(FOLDS).max(1);
        let folds = Vec::from_iter((0..sentences.len()).step_by(size).map(|start| {
            let end = sentences.len().min(start + size);
            let others = sentences[..start].iter().chain(&sentences[end..]);
            Fold {
                treebank: Treebank::new(&sentences[start..sentences.len().min(end + 1)]),
                n_tokens: sentences[start..end].iter().map(|own| own.len()).sum(),
                lexicon: self.lexicon.with_treebank(others.copied()),
                habits: &habits,
            }
        }));
        Self {
            version: Version::Two,
            tokens: Tokenizer::learn(&folds),
            sentences: SentenceSplitter::learn(&folds),
            multiwords: MultiwordExpander::learn(sentences),
            lexicon,
        }
    }
}
