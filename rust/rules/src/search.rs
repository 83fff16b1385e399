//! The search for a likely analysis that obeys the rules.
//!
//! It begins with the best analysis of all, which is often valid. Each violation is then repaired by
//! the cheapest short chain of moves that leaves fewer violations. A move gives one word another
//! head, relation or tag. Finding the very best valid tree is NP-hard, so this is a local search.

use std::ops::Range;

use ndarray::{ArrayView1, ArrayView2, ArrayView3};
use treeling_conllu::{Column, Sentence};

use crate::analysis::{Analysis, ROOT, Word};
use crate::labels::{Deprel, Features, Tag};
use crate::rules::{RuleSet, Violation};

/// Repairs are sought within each of these losses of score in turn, as most are cheap.
const LOSS_LIMITS: [f32; 5] = [1.5, 3.0, 6.0, 15.0, f32::INFINITY];
/// The most moves in a repair. All but the first mend what the one before has broken.
const MAX_CHAIN: usize = 3;
/// The most moves that are tried for a violation within one limit, by their place in the chain.
const MAX_TRIALS: [usize; MAX_CHAIN] = [400, 200, 100];
/// The most heads that a word tries, besides its neighbours and its grandparent.
const MAX_HEADS: usize = 12;
/// The score of `dep` in a model that has never seen it. It is the relation that always fits.
const LAST_RESORT: f32 = -30.0;
/// What it costs to drop a predicted `ExtPos`.
const EXTERNAL_TAG_LOSS: f32 = 2.0;

/// A model's labels, and the rules that hold for them.
pub struct Labels {
    rules: RuleSet,
    tags: Vec<Tag>,
    /// One for each of the model's relations, and then `dep`. There is none if the model has no relations.
    deprels: Vec<Deprel>,
    /// `[deprel][tag]`
    allowed: Vec<Vec<bool>>,
}

impl Labels {
    pub fn new(rules: RuleSet, tags: &[String], relations: &[String]) -> Self {
        let tags: Vec<_> = tags.iter().map(|tag| Tag::parse(tag)).collect();
        let mut deprels: Vec<_> = relations.iter().map(|name| Deprel::parse(name)).collect();
        if !deprels.is_empty() {
            deprels.push(Deprel::parse("dep"));
        }
        let with_each_tag = |&deprel| tags.iter().map(|&tag| rules.allows(tag, deprel)).collect();
        Self {
            rules,
            allowed: deprels.iter().map(with_each_tag).collect(),
            tags,
            deprels,
        }
    }
}

/// The words to analyse, and what is known of them.
pub struct Given<'a> {
    pub sentence: &'a Sentence,
    /// Which of its words. Any part but the first will hang from an earlier one, by `dep`.
    pub part: Range<usize>,
    /// Whether the sentence's filled cells must stay.
    pub keep: bool,
    /// Each word's features under its first tag, and whether they must stay.
    pub features: &'a [(Features, bool)],
}

/// The scores of one sentence. None of a label is above 0. A column that the model lacks has no labels.
pub struct Scores<'a> {
    /// `[dependent, head]` with ROOT at 0, and -inf for an arc that is ruled out.
    pub arcs: Option<ArrayView2<'a, f32>>,
    /// `[word, k]`: the heads under which relations were scored. The first stands for all others.
    pub scored_heads: ArrayView2<'a, i64>,
    /// `[word, k, relation]`
    pub relations: ArrayView3<'a, f32>,
    /// `[word, tag]`
    pub tags: ArrayView2<'a, f32>,
}

/// The analysis of one word. A label that is given, or that the model lacks, is left as it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice {
    pub head: usize,
    /// One past the model's last relation stands for `dep`.
    pub relation: usize,
    pub tag: usize,
    /// If not, the analysis does not rely on the word's features, and they may have no `ExtPos`.
    pub keeps_features: bool,
}

/// Changes `choices`, whose heads must form a tree, until no rule is broken that could be obeyed.
pub fn search(labels: &Labels, given: &Given, scores: &Scores, choices: &mut [Choice]) {
    let mut search = Search::new(labels, given, scores, choices);
    let mut violations = search.violations();
    let mut hopeless = Vec::new();
    let mut is_changed = false;
    while let Some(&violation) = violations.iter().find(|&found| !hopeless.contains(found)) {
        let mut limits = LOSS_LIMITS.iter();
        let repair = limits.find_map(|&limit| {
            search.trials = MAX_TRIALS;
            search.repair(violation, &violations, violations.len(), limit, &[])
        });
        match repair {
            Some(repair) => {
                search.apply(&repair.changes);
                violations = search.violations();
                is_changed = true;
            }
            None => hopeless.push(violation),
        }
    }
    if is_changed {
        search.climb(violations.len());
    }
}

/// The new choice for the word at a position.
type Change = (usize, Choice);

struct Repair {
    changes: Vec<Change>,
    /// The score that it loses.
    loss: f32,
    /// The same, for each violation that it removes.
    price: f32,
}

/// One word's change. If that would close a cycle or add a root, a second word makes way.
struct Move {
    changes: [Change; 2],
    n_changes: usize,
    loss: f32,
}

impl Move {
    fn changes(&self) -> &[Change] {
        &self.changes[..self.n_changes]
    }
}

/// What the search may not change about a word.
struct Fixed {
    word: Word,
    first: Choice,
    features: Features,
    has_tag: bool,
    has_features: bool,
    has_relation: bool,
}

struct Search<'a, 's> {
    labels: &'a Labels,
    rules: RuleSet,
    scores: &'a Scores<'s>,
    root: Deprel,
    /// This and `choices` are indexed by position minus one.
    fixed: Vec<Fixed>,
    choices: &'a mut [Choice],
    tree: Analysis,
    trials: [usize; MAX_CHAIN],
}

impl<'a, 's> Search<'a, 's> {
    fn new(
        labels: &'a Labels,
        given: &Given,
        scores: &'a Scores<'s>,
        choices: &'a mut [Choice],
    ) -> Self {
        let rows = given.sentence.words().skip(given.part.start);
        let words = rows.zip(given.features).zip(&*choices);
        let fixed = words.map(|((row, &(features, has_features)), &first)| {
            let kept = |column| Some(row.get(column)).filter(|&cell| given.keep && cell != "_");
            let mut word = match given.keep {
                true => Word::annotated(row),
                false => Word::unannotated(row),
            };
            word.lacks_typo = has_features && !features.is_typo;
            Fixed {
                word,
                first,
                features,
                has_tag: kept(Column::Upos).is_some() || labels.tags.is_empty(),
                has_features,
                has_relation: kept(Column::Deprel).is_some() || labels.deprels.is_empty(),
            }
        });
        let fixed: Vec<_> = fixed.collect();
        // Without scores for arcs, the only heads are those that are given.
        let is_whole = given.part.len() == given.sentence.n_words();
        let has_heads = scores.arcs.is_none() && given.keep && is_whole;
        let heads = given.sentence.heads().take_while(|_| has_heads);
        let (rules, root) = match given.part.start {
            0 => (labels.rules, "root"),
            _ => (labels.rules.but("0-is-not-root"), "dep"),
        };
        let mut search = Self {
            labels,
            rules,
            scores,
            root: Deprel::parse(root),
            tree: Analysis::new(fixed.iter().map(|fixed| fixed.word), heads),
            fixed,
            choices,
            trials: MAX_TRIALS,
        };
        for word in search.tree.positions() {
            search.set(word, search.choices[word - 1]);
        }
        search
    }

    fn violations(&self) -> Vec<Violation> {
        self.rules.violations(&self.tree)
    }

    fn set(&mut self, position: usize, choice: Choice) {
        self.choices[position - 1] = choice;
        if self.scores.arcs.is_some() {
            self.tree.set_head(position, Some(choice.head));
        }
        let fixed = &self.fixed[position - 1];
        let mut word = fixed.word;
        if !fixed.has_tag {
            word.tag = self.labels.tags[choice.tag];
        }
        if !fixed.has_relation {
            word.deprel = match choice.head {
                ROOT => self.root,
                _ => self.labels.deprels[choice.relation],
            };
        }
        word.features = match choice.keeps_features {
            true => fixed.features,
            false => Features::default(),
        };
        // Predicted features are left out wherever a rule forbids them.
        word.features.is_filled &= fixed.has_features;
        self.tree.words[position] = word;
    }

    fn apply(&mut self, changes: &[Change]) {
        for &(word, choice) in changes {
            self.set(word, choice);
        }
    }

    /// Returns what `look` finds while a move is in place.
    fn trying<T>(&mut self, step: &Move, look: impl FnOnce(&mut Self) -> T) -> T {
        let undo = step.changes.map(|(word, _)| (word, self.choices[word - 1]));
        self.apply(step.changes());
        let found = look(self);
        self.apply(&undo[..step.n_changes]);
        found
    }

    /// Returns the cheapest repair of one of the `known` violations that loses less than `limit`
    /// and leaves fewer than `before`. `chain` has the words that this repair has moved already.
    fn repair(
        &mut self,
        violation: Violation,
        known: &[Violation],
        before: usize,
        limit: f32,
        chain: &[usize],
    ) -> Option<Repair> {
        let head = self.tree.head(violation.word).filter(|&head| head != ROOT);
        let other = violation.other.filter(|&other| Some(other) != head);
        let mut moves = Vec::new();
        for word in [Some(violation.word), head, other].into_iter().flatten() {
            if !chain.contains(&word) {
                self.add_moves(word, limit, &mut moves);
            }
        }
        moves.sort_by(|a, b| a.loss.total_cmp(&b.loss));

        let (depth, mut best) = (chain.len(), None::<Repair>);
        for step in &moves {
            // A dearer move is worth trying while it might remove two violations at once.
            let price = best.as_ref().map_or(limit, |best| best.price);
            let reach = price.max(price * known.len().min(2) as f32);
            if step.loss >= reach || self.trials[depth] == 0 {
                break;
            }
            let found = self.trying(step, |search| {
                if violation.persists(&search.tree) {
                    return None;
                }
                search.trials[depth] -= 1;
                let left = search.violations();
                let mut changes = step.changes().to_vec();
                if left.len() < before {
                    let (loss, price) = (step.loss, step.loss / (before - left.len()) as f32);
                    return Some(Repair {
                        changes,
                        loss,
                        price,
                    });
                }
                let is_last = depth + 1 == MAX_CHAIN || search.trials[depth + 1] == 0;
                if left.len() > before || is_last || step.loss >= price {
                    return None;
                }
                let &next = left.iter().find(|&found| !known.contains(found))?;
                let chain = [chain, &[changes[0].0]].concat();
                let rest = search.repair(next, &left, before, price - step.loss, &chain)?;
                changes.extend(rest.changes);
                let loss = step.loss + rest.loss;
                Some(Repair {
                    changes,
                    loss,
                    price: loss,
                })
            });
            best = found.filter(|found| found.price < price).or(best);
        }
        best
    }

    /// Takes back what later repairs have made needless, without adding to `n_violations`.
    fn climb(&mut self, n_violations: usize) {
        for word in self.tree.positions() {
            if self.choices[word - 1] == self.fixed[word - 1].first {
                continue;
            }
            let mut moves = Vec::new();
            self.add_moves(word, 0.0, &mut moves);
            moves.sort_by(|a, b| a.loss.total_cmp(&b.loss));
            let is_harmless = |search: &mut Self| search.violations().len() <= n_violations;
            let mut moves = moves.iter().take(MAX_TRIALS[0]);
            if let Some(step) = moves.find(|step| self.trying(step, is_harmless)) {
                self.apply(step.changes());
            }
        }
    }

    /// Adds the moves of a word that lose less than `limit`.
    fn add_moves(&self, word: usize, limit: f32, moves: &mut Vec<Move>) {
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
