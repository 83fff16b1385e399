//! One row of a scheme: letters, their Latin spelling, and where it applies.

use std::collections::{BTreeMap, BTreeSet};

use icu_properties::props::Script;

use crate::letters::{is_mark, lower, script_of_letter};

/// Some letters, their Latin spelling, and the context in which it applies.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rule {
    pub source: Vec<char>,
    pub latin: String,
    pub after: Option<Neighbours>,
    pub before: Option<Neighbours>,
}

/// What may stand next to a rule's source, whatever its case and the marks between.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Neighbours {
    pub letters: BTreeSet<char>,
    /// If set, anything but a letter of this script will do as well: the edge of a word.
    pub edge_of: Option<Script>,
}

impl Neighbours {
    /// Returns the fewest that admit the same characters as all of these.
    pub fn union<'a>(all: impl Iterator<Item = &'a Self>) -> Vec<Self> {
        let mut by_edge = BTreeMap::<_, BTreeSet<_>>::new();
        for neighbours in all {
            by_edge
                .entry(neighbours.edge_of)
                .or_default()
                .extend(&neighbours.letters);
        }
        by_edge
            .into_iter()
            .map(|(edge_of, letters)| Self { letters, edge_of })
            .collect()
    }

    pub fn admit<'a>(&self, outwards: impl Iterator<Item = &'a char>) -> bool {
        let neighbour = outwards.copied().find(|&c| !is_mark(c));
        self.edge_of
            .is_some_and(|script| neighbour.and_then(script_of_letter) != Some(script))
            || neighbour.is_some_and(|c| self.letters.contains(&lower(c)))
    }
}

impl Rule {
    /// Returns whether it applies at an offset that holds its first letter.
    #[inline]
    pub fn applies(&self, text: &[char], at: usize) -> bool {
        let end = at + self.source.len();
        // Sources are too short for a call to memcmp to pay.
        (at + 1..end).all(|index| text.get(index) == Some(&self.source[index - at]))
            && self
                .after
                .as_ref()
                .is_none_or(|after| after.admit(text[..at].iter().rev()))
            && self
                .before
                .as_ref()
                .is_none_or(|before| before.admit(text[end..].iter()))
    }

    pub fn source_text(&self) -> String {
        self.source.iter().collect()
    }

    pub fn has_context(&self) -> bool {
        self.after.is_some() || self.before.is_some()
    }

    /// Returns the same rule for a capital first letter and for all capitals, where the script has
    /// them.
    pub fn capitalized(&self) -> impl Iterator<Item = Self> {
        let lower = self.source_text();
        [capitalize(&lower), lower.to_uppercase()]
            .into_iter()
            .map(|source| Vec::from_iter(source.chars()))
            .filter(|source| source.len() == self.source.len() && *source != self.source)
            .map(|source| Self {
                source,
                latin: capitalize(&self.latin),
                ..self.clone()
            })
    }
}

fn capitalize(text: &str) -> String {
    let mut rest = text.chars();
    let first = rest.next().into_iter().flat_map(char::to_uppercase);
    first.chain(rest).collect()
}
