//! A multiword token as a stem, with one edit at each end that cuts words off it.

use serde::{Deserialize, Serialize};

use crate::text::fold;

/// The code points of the Ethiopic syllables. Ethiopic letters are syllables, in rows of eight by
/// consonant.
const ETHIOPIC: std::ops::Range<u32> = 0x1200..0x1358;
const BARE_CONSONANT: u32 = 5;
/// Private-use characters stand for the vowels.
const VOWELS: u32 = 0xE000;
/// The shortest stem. With less in common, a token and its words are taken for an exception, as in
/// "au" = "à le".
pub(crate) const MIN_STEM: usize = 2;

/// Returns the text in lower case, with each Ethiopic vowel apart: an affix may begin in the middle
/// of a syllable.
pub(crate) fn decompose(text: &str) -> String {
    let mut spelled = String::new();
    for c in fold(text).chars() {
        let (row, vowel) = (c as u32 & !7, c as u32 & 7);
        if ETHIOPIC.contains(&row) && vowel != BARE_CONSONANT {
            let parts = [row + BARE_CONSONANT, VOWELS + vowel];
            spelled.extend(parts.into_iter().filter_map(char::from_u32));
        } else {
            spelled.push(c);
        }
    }
    spelled
}

/// Reverses [`decompose`], unless a vowel has lost its consonant or makes no letter with it.
pub(crate) fn recompose(spelled: &str) -> Option<String> {
    let mut text = String::new();
    for c in spelled.chars() {
        if c as u32 & !7 == VOWELS {
            let consonant = text.pop()? as u32;
            let is_bare = ETHIOPIC.contains(&consonant) && consonant & 7 == BARE_CONSONANT;
            let syllable = char::from_u32(consonant & !7 | c as u32 & 7)?;
            text.push(Some(syllable).filter(|c| is_bare && c.is_alphabetic())?);
        } else {
            text.push(c);
        }
    }
    Some(text)
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum End {
    Front,
    Back,
}

impl End {
    pub fn name(self) -> &'static str {
        match self {
            Self::Front => "front",
            Self::Back => "back",
        }
    }

    /// Returns the text's character at this end.
    pub fn edge(self, text: &str) -> Option<char> {
        match self {
            Self::Front => text.chars().next(),
            Self::Back => text.chars().next_back(),
        }
    }
}

/// A rewrite of one end of a token. The default changes nothing. `cut` and `add` are spelled out.
#[derive(Clone, Debug, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Edit {
    pub cut: String,
    pub add: String,
    pub words: Vec<String>,
}

impl Edit {
    /// Returns what is left of a spelled-out token, if the edit fits it.
    pub fn apply(&self, end: End, token: &str) -> Option<String> {
        self.parts(end, token).map(|parts| parts.concat())
    }

    /// Returns the same in two parts.
    pub fn parts<'a>(&'a self, end: End, token: &'a str) -> Option<[&'a str; 2]> {
        let rest = match end {
            End::Front => token.strip_prefix(self.cut.as_str()),
            End::Back => token.strip_suffix(self.cut.as_str()),
        }?;
        let is_enough = self.cut.is_empty() || rest.chars().nth(MIN_STEM - 1).is_some();
        is_enough.then_some(match end {
            End::Front => [&self.add, rest],
            End::Back => [rest, &self.add],
        })
    }
}

/// Returns the edits at the front and at the back that turn a token into these words. Its stem is
/// the word that has the most in common with it.
pub(crate) fn find_edits(token: &str, words: &[String]) -> Option<[Edit; 2]> {
    let token: Vec<_> = decompose(token).chars().collect();
    let mut best = (0, 0, 0, 0); // the length, the word, and the starts in the token and the word
    let spelled: Vec<Vec<_>> = words
        .iter()
        .map(|w| decompose(w).chars().collect())
        .collect();
    for (index, word) in spelled.iter().enumerate() {
        for (from, start) in (0..token.len()).flat_map(|i| (0..word.len()).map(move |j| (i, j))) {
            let pairs = token[from..].iter().zip(&word[start..]);
            let length = pairs.take_while(|(a, b)| a == b).count();
            if length > best.0 {
                best = (length, index, from, start);
            }
        }
    }
    let (length, index, from, start) = best;
    let edit = |cut: &[char], add: &[char], words: &[String]| Edit {
        cut: cut.iter().collect(),
        add: add.iter().collect(),
        words: words.iter().map(|word| fold(word)).collect(),
    };
    let stem = spelled.get(index).filter(|_| length >= MIN_STEM)?;
    let front = edit(&token[..from], &stem[..start], &words[..index]);
    let (cut, add) = (&token[from + length..], &stem[start + length..]);
    Some([front, edit(cut, add, &words[index + 1..])])
}
