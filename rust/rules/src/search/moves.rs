//! A move gives one word another head, relation or tag. This module lists moves with their losses.

use ndarray::ArrayView1;

use super::{Choice, Search};
use crate::analysis::ROOT;

/// The most heads that a word tries, besides its neighbours and its grandparent.
const MAX_HEADS: usize = 12;
/// The score of `dep` in a model that has never seen it. It is the relation that always fits.
const LAST_RESORT: f32 = -30.0;
/// What it costs to drop a predicted `ExtPos`.
const EXTERNAL_TAG_LOSS: f32 = 2.0;

/// The new choice for the word at a position.
pub(super) type Change = (usize, Choice);

/// One word's change. If that would close a cycle or add a root, a second word makes way.
pub(super) struct Move {
    pub changes: [Change; 2],
    pub n_changes: usize,
    pub loss: f32,
}

impl Move {
    pub fn changes(&self) -> &[Change] {
        &self.changes[..self.n_changes]
    }
}

impl<'s> Search<'_, 's> {
    /// Adds the moves of a word that lose less than `limit`.
    pub(super) fn add_moves(&self, word: usize, limit: f32, moves: &mut Vec<Move>) {
        let now = self.choices[word - 1];
        let score = self.score(word, now);
        let readings = self.readings(word);
        let Some(&(_, best_reading)) = readings.first() else {
            return;
        };
        for head in self.heads_to_try(word) {
            let displaced = self.displaced(word, head);
            let displaced_loss = displaced.map_or(0.0, |(other, choice)| {
                self.score(other, self.choices[other - 1]) - self.score(other, choice)
            });
            let arc_loss = score + displaced_loss - self.arc_score(word, head);
            if arc_loss - best_reading >= limit {
                continue;
            }
            let relation_scores = self.relation_scores(word, head);
            let is_free = head != ROOT && !self.fixed[word - 1].has_relation;
            let relations = match is_free {
                true => 0..self.labels.deprels.len(),
                false => now.relation..now.relation + 1,
            };
            for relation in relations {
                let loss = arc_loss - relation_score(relation_scores, relation);
                for &(reading, reading_score) in &readings {
                    let (loss, choice) = (
                        loss - reading_score,
                        Choice {
                            head,
                            relation,
                            ..reading
                        },
                    );
                    if loss >= limit {
                        break;
                    }
                    if choice == now || (is_free && !self.may_fit(word, choice)) {
                        continue;
                    }
                    moves.push(Move {
                        changes: [(word, choice), displaced.unwrap_or((word, choice))],
                        n_changes: 1 + usize::from(displaced.is_some()),
                        loss,
                    });
                    // Other tags matter only to the arcs that the word has now.
                    if (head, relation) != (now.head, now.relation) {
                        break;
                    }
                }
            }
        }
    }

    /// Returns false for a tag and a relation that are known not to go together.
    fn may_fit(&self, word: usize, choice: Choice) -> bool {
        let fixed = &self.fixed[word - 1];
        let has_external_tag = choice.keeps_features && fixed.features.external_tag.is_known();
        let deprel = self.labels.deprels[choice.relation];
        match (has_external_tag, fixed.has_tag) {
            (true, _) => self.rules.allows(fixed.features.external_tag, deprel),
            (false, true) => self.rules.allows(fixed.word.tag, deprel),
            (false, false) => self.labels.allowed[choice.relation][choice.tag],
        }
    }

    /// Returns the tags that a word may take, with or without its features, best first.
    fn readings(&self, word: usize) -> Vec<(Choice, f32)> {
        let fixed = &self.fixed[word - 1];
        let mut choices = vec![fixed.first];
        let may_drop_features = !fixed.has_features && fixed.features.external_tag.is_known();
        for tag in 0..self.labels.tags.len() {
            let is_first = tag == fixed.first.tag;
            if (is_first && may_drop_features) || (!is_first && !fixed.has_tag) {
                let keeps_features = fixed.has_features;
                choices.push(Choice {
                    tag,
                    keeps_features,
                    ..fixed.first
                });
            }
        }
        let scored = |choice| (choice, self.reading_score(word, choice));
        let mut readings: Vec<_> = choices.into_iter().map(scored).collect();
        readings.sort_by(|a, b| b.1.total_cmp(&a.1));
        readings
    }

    fn heads_to_try(&self, word: usize) -> Vec<usize> {
        let now = self.choices[word - 1].head;
        let Some(arcs) = &self.scores.arcs else {
            return vec![now];
        };
        let mut heads: Vec<_> = (0..arcs.ncols()).collect();
        if heads.len() > MAX_HEADS {
            let by_score = |a: &usize, b: &usize| arcs[[word, *b]].total_cmp(&arcs[[word, *a]]);
            heads.select_nth_unstable_by(MAX_HEADS, by_score);
            heads.truncate(MAX_HEADS);
            let grandparent = self.tree.head(now).unwrap_or(now);
            heads.extend([now, grandparent, word - 1, (word + 1).min(arcs.ncols() - 1)]);
            heads.sort_unstable();
            heads.dedup();
        }
        heads.retain(|&head| head != word && arcs[[word, head]].is_finite());
        heads
    }

    /// Returns the change to a second word by which the heads still form a tree with one root.
    fn displaced(&self, word: usize, head: usize) -> Option<Change> {
        let now = self.choices[word - 1].head;
        let (other, its_head) = match head {
            _ if head == now => return None,
            ROOT => (self.tree.children(ROOT)[0], word),
            _ if self.tree.descends(head, word) == Some(true) => (head, now),
            _ => return None,
        };
        let scores = self.relation_scores(other, its_head);
        let relations = scores.iter().flatten().enumerate();
        let best = relations.max_by(|a, b| a.1.total_cmp(b.1));
        let choice = Choice {
            head: its_head,
            relation: best.map_or(0, |(relation, _)| relation),
            ..self.choices[other - 1]
        };
        Some((other, choice))
    }

    fn score(&self, word: usize, choice: Choice) -> f32 {
        let relation_scores = self.relation_scores(word, choice.head);
        self.arc_score(word, choice.head)
            + relation_score(relation_scores, choice.relation)
            + self.reading_score(word, choice)
    }

    fn arc_score(&self, word: usize, head: usize) -> f32 {
        self.scores.arcs.map_or(0.0, |arcs| arcs[[word, head]])
    }

    /// Returns the scores of a word's relations under a head, unless there is no choice of them.
    fn relation_scores(&self, word: usize, head: usize) -> Option<ArrayView1<'s, f32>> {
        if head == ROOT || self.fixed[word - 1].has_relation {
            return None;
        }
        let scored_heads = self.scores.scored_heads.row(word - 1);
        let place = scored_heads.iter().position(|&it| it == head as i64);
        let of_word = self
            .scores
            .relations
            .index_axis_move(ndarray::Axis(0), word - 1);
        Some(of_word.index_axis_move(ndarray::Axis(0), place.unwrap_or(0)))
    }

    fn reading_score(&self, word: usize, choice: Choice) -> f32 {
        let fixed = &self.fixed[word - 1];
        let drops_tag = !choice.keeps_features && fixed.features.external_tag.is_known();
        let loss = if drops_tag { EXTERNAL_TAG_LOSS } else { 0.0 };
        match fixed.has_tag {
            true => -loss,
            false => self.scores.tags[[word - 1, choice.tag]] - loss,
        }
    }
}

fn relation_score(scores: Option<ArrayView1<f32>>, relation: usize) -> f32 {
    scores.map_or(0.0, |scores| *scores.get(relation).unwrap_or(&LAST_RESORT))
}
