//! The search for a likely analysis that obeys the rules.
//!
//! It begins with the best analysis of all, which is often valid. Each violation is then repaired by
//! the cheapest short chain of moves that leaves fewer violations. A move gives one word another
//! head, relation or tag. Finding the very best valid tree is NP-hard, so this is a local search.

mod inputs;
mod moves;

use treeling_conllu::Column;

use crate::analysis::{Analysis, ROOT, Word};
use crate::labels::{Deprel, Features};
use crate::rule_set::{RuleSet, Violation};
pub use inputs::{Choice, Given, Labels, Scores};
use moves::{Change, Move};

/// Repairs are sought within each of these losses of score in turn, as most are cheap.
const LOSS_LIMITS: [f32; 5] = [1.5, 3.0, 6.0, 15.0, f32::INFINITY];
/// The most moves in a repair. All but the first mend what the one before has broken.
const MAX_CHAIN: usize = 3;
/// The most moves that are tried for a violation within one limit, by their place in the chain.
const MAX_TRIALS: [usize; MAX_CHAIN] = [400, 200, 100];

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

struct Repair {
    changes: Vec<Change>,
    /// The score that it loses.
    loss: f32,
    /// The same, for each violation that it removes.
    price: f32,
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
}
