//! The segmenter of Treeling 0.1. Its stored weights correct these very rules, and its stopped runs
//! hold a digest of what it cut, so nothing here may change its results.

pub(crate) mod rules;
mod sentences;
mod tokens;

use serde::{Deserialize, Serialize};

use crate::multiword::MultiwordExpander;
use crate::{Token, Treebank};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Model {
    pub tokens: tokens::Tokenizer,
    pub sentences: sentences::SentenceSplitter,
    pub multiwords: MultiwordExpander,
}

impl Model {
    pub fn learn(sentences: &[&Vec<Token>]) -> Self {
        let Treebank { text, tokens, ends } = Treebank::new(sentences);
        Self {
            tokens: tokens::Tokenizer::learn(&text, &tokens),
            sentences: sentences::SentenceSplitter::learn(&text, &tokens, &ends),
            multiwords: MultiwordExpander::learn(sentences),
        }
    }
}
