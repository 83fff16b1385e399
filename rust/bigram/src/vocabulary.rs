//! Words, normalised and lower-cased, and their numbers.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// The known words, each with its number.
#[derive(Clone, Default)]
pub struct Vocabulary(IndexSet<String, FxBuildHasher>);

fn folded(form: &str) -> String {
    treeling_script::normalize(form).to_lowercase()
}

impl Vocabulary {
    /// Returns the vocabulary whose [`Self::words`] these are.
    pub fn from_words(words: Vec<String>) -> Self {
        Self(words.into_iter().collect())
    }

    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// Returns the number that all unknown words share, which follows those of the known ones.
    pub fn unknown(&self) -> u32 {
        self.0.len() as u32
    }

    pub fn get(&self, form: &str) -> u32 {
        self.0
            .get_index_of(&folded(form))
            .map_or(self.unknown(), |word| word as u32)
    }

    pub fn insert(&mut self, form: &str) -> u32 {
        self.0.insert_full(folded(form)).0 as u32
    }
}
