//! A sentence's annotation as the rules see it. Any of it may be unknown, and heads may form cycles.

use treeling_conllu::{Column, Row, Sentence};

use crate::labels::{Deprel, Features, Relation, Tag};

pub(crate) const ROOT: usize = 0;

/// All that the rules know of a word, apart from its head.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Word {
    pub tag: Tag,
    pub deprel: Deprel,
    pub features: Features,
    pub has_lemma: bool,
    pub lacks_typo: bool,
    pub touches_next: bool,
    pub is_outer_subject: bool,
}

impl Word {
    /// Returns a word with only what its MISC says.
    pub fn unannotated(row: Row) -> Self {
        let mut word = Self::default();
        for item in row.get(Column::Misc).split('|') {
            word.touches_next |= item == "SpaceAfter=No";
            word.is_outer_subject |= item == "Subject=Outer";
        }
        word
    }

    pub fn annotated(row: Row) -> Self {
        Self {
            tag: Tag::parse(row.get(Column::Upos)),
            deprel: Deprel::parse(row.get(Column::Deprel)),
            features: Features::parse(row.get(Column::Feats)),
            has_lemma: row.get(Column::Lemma) != "_",
            ..Self::unannotated(row)
        }
    }

    pub fn relation(&self) -> Relation {
        self.deprel.relation
    }

    /// Returns the tag by which the word's relation is judged.
    pub fn external_tag(&self) -> Tag {
        match self.features.external_tag {
            tag if tag.is_known() => tag,
            _ => self.tag,
        }
    }
}

/// The words and arcs of a sentence, by position, with ROOT at 0.
pub struct Analysis {
    pub(crate) words: Vec<Word>,
    heads: Vec<Option<usize>>,
    children: Vec<Vec<usize>>,
}

impl Analysis {
    pub fn of(sentence: &Sentence) -> Self {
        let mut analysis = Self::new(sentence.words().map(Word::annotated), sentence.heads());
        if analysis.words.iter().any(|word| word.features.is_filled) {
            for word in &mut analysis.words {
                word.lacks_typo = !word.features.is_typo;
            }
        }
        analysis
    }

    pub(crate) fn new(
        words: impl Iterator<Item = Word>,
        heads: impl Iterator<Item = Option<usize>>,
    ) -> Self {
        let words: Vec<_> = [Word::default()].into_iter().chain(words).collect();
        let mut analysis = Self {
            heads: vec![None; words.len()],
            children: vec![Vec::new(); words.len()],
            words,
        };
        for (word, head) in (1..).zip(heads) {
            analysis.set_head(word, head);
        }
        analysis
    }

    pub(crate) fn positions(&self) -> std::ops::Range<usize> {
        1..self.words.len()
    }

    pub(crate) fn head(&self, word: usize) -> Option<usize> {
        self.heads[word]
    }

    /// Returns the word's dependents, in the order of the sentence.
    pub(crate) fn children(&self, word: usize) -> &[usize] {
        &self.children[word]
    }

    pub(crate) fn has_child(&self, word: usize, relations: Relation) -> bool {
        let mut children = self.children(word).iter();
        children.any(|&child| self.words[child].relation().is_in(relations))
    }

    pub(crate) fn set_head(&mut self, word: usize, head: Option<usize>) {
        let old = std::mem::replace(&mut self.heads[word], head);
        if old == head {
            return;
        }
        if let Some(old) = old {
            self.children[old].retain(|&child| child != word);
        }
        if let Some(head) = head {
            let place = self.children[head].partition_point(|&child| child < word);
            self.children[head].insert(place, word);
        }
    }

    /// Returns whether `word` is `above` or lies under it, or `None` if the heads do not tell.
    pub(crate) fn descends(&self, mut word: usize, above: usize) -> Option<bool> {
        for _ in 0..self.words.len() {
            if word == above || word == ROOT {
                return Some(word == above);
            }
            word = self.head(word)?;
        }
        None
    }
}
