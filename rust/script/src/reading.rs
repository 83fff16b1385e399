//! The numbered ways in which models read words.

use std::borrow::Cow;

use crate::look_alikes::fold_look_alikes;
use crate::normalize::normalize;

/// A reading is one version of normalisation and romanisation. A stored model keeps the one that it
/// was trained with, so none may ever change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    First,
    /// Folds look-alikes, and mends the stops, capitals and losses of `any_ascii`.
    Second,
}

impl Reading {
    pub const LATEST: Self = Self::Second;

    pub fn from_number(number: usize) -> Option<Self> {
        [Self::First, Self::Second]
            .get(number.checked_sub(1)?)
            .copied()
    }

    pub fn number(self) -> usize {
        self as usize + 1
    }

    /// Returns the word as a model sees it.
    pub fn read(self, word: &str) -> Cow<'_, str> {
        let normalized = normalize(word);
        if self == Self::First || normalized.is_ascii() && !normalized.contains(['`', '\'', '"']) {
            return normalized;
        }
        fold_apostrophes(&fold_look_alikes(&normalized, |_| false)).into()
    }
}

/// Returns a word with the letters `ʼ` and `ˮ` for all that looks like them, since models take the
/// keyboard's signs for punctuation. Quotation marks without a letter stay as they are.
fn fold_apostrophes(word: &str) -> String {
    let letter = |c| match c {
        '\'' | '`' | '´' | '‘' | '’' | '‛' | '′' | '＇' => 'ʼ',
        'ʹ' | 'ʻ' | 'ʽ' | 'ꞌ' | 'Ꞌ' | '՚' | '׳' | '᾽' | '᾿' | 'ߴ' | 'ߵ' => 'ʼ',
        '"' | '“' | '”' | '″' | 'ʺ' | '״' => 'ˮ',
        _ => c,
    };
    let folded = String::from_iter(word.chars().map(letter)).replace("ʼʼ", "ˮ");
    match folded.contains(|c: char| c.is_alphabetic() && c != 'ʼ' && c != 'ˮ') {
        true => folded,
        false => word.to_owned(),
    }
}
