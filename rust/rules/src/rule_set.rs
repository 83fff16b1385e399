//! A rule set checks a whole analysis against those rules that are on.

use crate::analysis::{Analysis, Word};
use crate::labels::{Deprel, Tag};
use crate::rules::{RULES, Verdict};

/// The breach of a rule at a word. Positions count from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Violation {
    /// An index into [`RULES`].
    pub rule: usize,
    pub word: usize,
    /// The word to blame besides this one and its head.
    pub other: Option<usize>,
}

/// The rules that are on.
#[derive(Clone, Copy)]
pub struct RuleSet(u64);

impl RuleSet {
    /// Returns all rules but the named ones.
    pub fn without(names: &[impl AsRef<str>]) -> Self {
        let all = Self(u64::MAX);
        names.iter().fold(all, |set, name| set.but(name.as_ref()))
    }

    pub(crate) fn but(self, name: &str) -> Self {
        let index = RULES.iter().position(|rule| rule.name == name);
        Self(index.map_or(self.0, |index| self.0 & !(1 << index)))
    }

    pub fn violations(self, tree: &Analysis) -> Vec<Violation> {
        let mut found = Vec::new();
        for word in tree.positions() {
            self.check_word(tree, word, &mut found);
        }
        found
    }

    fn check_word(self, tree: &Analysis, word: usize, found: &mut Vec<Violation>) {
        for (index, rule) in RULES.iter().enumerate() {
            if let Verdict::Broken(other) = rule.judge(tree, word)
                && self.0 & (1 << index) != 0
            {
                let rule = index;
                found.push(Violation { rule, word, other });
            }
        }
    }

    /// Returns whether a word may have this tag and this relation, whatever its head.
    pub fn allows(self, tag: Tag, deprel: Deprel) -> bool {
        let word = Word {
            tag,
            deprel,
            ..Word::default()
        };
        let alone = Analysis::new([word].into_iter(), [None].into_iter());
        self.violations(&alone).is_empty()
    }

    /// Returns, for each of [`RULES`], how many words of the sentence put it to the test.
    pub fn occasions(tree: &Analysis) -> impl Iterator<Item = usize> {
        RULES.iter().map(|rule| {
            let positions = tree.positions();
            positions.filter(|&at| rule.is_tested_by(tree, at)).count()
        })
    }
}

impl Violation {
    /// Returns whether the analysis, which may have changed, still has this very fault.
    pub(crate) fn persists(self, tree: &Analysis) -> bool {
        RULES[self.rule].judge(tree, self.word) == Verdict::Broken(self.other)
    }
}
