//! What each metric asks of a pair of aligned words, and the counts that follow.

use std::ops::Range;

use treeling_conllu::{Column, Labels};

use crate::Scope;
use crate::align::{align, unpaired};
use crate::corpus::{Corpus, Head, Role, Word};

/// The counts from which a metric's precision, recall and F1 follow.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub correct: usize,
    pub gold: usize,
    pub system: usize,
    /// Gold words that have a partner. `None` for the metrics of segmentation.
    pub aligned: Option<usize>,
}

/// A set of the things that are annotated for a word, or that two words agree on.
type FieldSet = u8;
const UPOS: FieldSet = 1;
const XPOS: FieldSet = 1 << 1;
const FEATS: FieldSet = 1 << 2;
const LEMMA: FieldSet = 1 << 3;
const HEAD: FieldSet = 1 << 4;
const RELATION: FieldSet = 1 << 5;
const FUNCTION_WORDS: FieldSet = 1 << 6;
const ARC: FieldSet = HEAD | RELATION;

struct Metric {
    name: &'static str,
    /// What must agree.
    compares: FieldSet,
    /// What partly annotated gold must have for a word to count.
    needs: FieldSet,
    content_only: bool,
}

const fn metric(name: &'static str, needs: FieldSet, also: FieldSet, content_only: bool) -> Metric {
    Metric {
        name,
        compares: needs | also,
        needs,
        content_only,
    }
}

const METRICS: [Metric; 11] = [
    metric("Words", 0, 0, false),
    metric("UPOS", UPOS, 0, false),
    metric("XPOS", XPOS, 0, false),
    metric("UFeats", FEATS, 0, false),
    metric("AllTags", UPOS, XPOS | FEATS, false),
    metric("Lemmas", LEMMA, 0, false),
    metric("UAS", HEAD, 0, false),
    metric("LAS", ARC, 0, false),
    metric("CLAS", ARC, 0, true),
    metric("MLAS", ARC | UPOS | FUNCTION_WORDS, FEATS, true),
    metric("BLEX", ARC | LEMMA, 0, true),
];

/// Returns the name and the counts of each metric.
pub fn count(gold: &Corpus, system: &Corpus, scope: Scope) -> Vec<(&'static str, Counts)> {
    let pairs = Pairs {
        gold,
        system,
        partners: align(&gold.words, &system.words),
        partial: scope.partial,
        labels: scope.labels,
        gold_has_feats: gold
            .scored_words()
            .any(|word| word.row.get(Column::Feats) != "_"),
    };
    let in_scope = |word: &Word| scope.forms.is_none_or(|forms| forms.contains(word.form()));
    let mut counts = [Counts::default(); METRICS.len()];
    for (word, partner) in gold.words.iter().zip(&pairs.partners) {
        if !in_scope(word) || !gold.is_scored(&word.span) {
            continue;
        }
        let partner = partner.map(|index| &system.words[index]);
        let known = pairs.known(word);
        let agreed = partner.map_or(0, |partner| pairs.agreed(word, partner, known));
        for (metric, counts) in METRICS.iter().zip(&mut counts) {
            if known & metric.needs == metric.needs {
                let is_aligned = metric.counts(word) && partner.is_some();
                counts.gold += usize::from(metric.counts(word));
                counts.system += usize::from(partner.is_some_and(|partner| metric.counts(partner)));
                *counts.aligned.get_or_insert(0) += usize::from(is_aligned);
                counts.correct +=
                    usize::from(is_aligned && agreed & metric.compares == metric.compares);
            }
        }
    }
    for index in unpaired(gold, system, &pairs.partners) {
        let word = &system.words[index];
        if !in_scope(word) {
            continue;
        }
        for (metric, counts) in METRICS.iter().zip(&mut counts) {
            counts.system += usize::from(metric.counts(word));
        }
    }
    counts[0].aligned = None;

    let mut named = Vec::new();
    if scope.forms.is_none() {
        for (name, sides) in [
            ("Tokens", [&gold.tokens, &system.tokens]),
            ("Sentences", [&gold.sentences, &system.sentences]),
        ] {
            let [gold, system] =
                sides.map(|spans| spans.iter().filter(|span| gold.is_scored(span)));
            named.push((name, count_spans(gold, system)));
        }
    }
    for (metric, counts) in METRICS.iter().zip(counts) {
        let is_defined = scope.labels == Labels::Ud || !metric.content_only;
        if is_defined && (!scope.partial || counts.gold > 0) {
            named.push((metric.name, counts));
        }
    }
    named
}

impl Metric {
    fn counts(&self, word: &Word) -> bool {
        !self.content_only || word.role == Role::Content
    }
}

fn count_spans<'a, Spans>(gold: Spans, system: Spans) -> Counts
where
    Spans: Iterator<Item = &'a Range<usize>> + Clone,
{
    let mut candidates = system.clone().peekable();
    let is_found = |span: &&Range<usize>| {
        while candidates
            .next_if(|other| other.start < span.start)
            .is_some()
        {}
        candidates.peek() == Some(span)
    };
    Counts {
        correct: gold.clone().filter(is_found).count(),
        gold: gold.count(),
        system: system.count(),
        aligned: None,
    }
}

struct Pairs<'a> {
    gold: &'a Corpus<'a>,
    system: &'a Corpus<'a>,
    partners: Vec<Option<usize>>,
    partial: bool,
    labels: Labels,
    gold_has_feats: bool,
}

fn field(field: FieldSet, holds: bool) -> FieldSet {
    if holds { field } else { 0 }
}

impl Pairs<'_> {
    /// Returns what a gold word is annotated with. Blank FEATS on a tagged word means "no
    /// features".
    fn known(&self, word: &Word) -> FieldSet {
        if !self.partial {
            return FieldSet::MAX;
        }
        let has = |column| word.row.get(column) != "_";
        field(UPOS, has(Column::Upos))
            | field(XPOS, has(Column::Xpos))
            | field(
                FEATS,
                has(Column::Feats) || self.gold_has_feats && has(Column::Upos),
            )
            | field(LEMMA, has(Column::Lemma))
            | field(HEAD, word.head != Head::Blank)
            | field(RELATION, has(Column::Deprel))
            | field(FUNCTION_WORDS, word.in_whole_tree)
    }

    fn agreed(&self, gold: &Word, system: &Word, known: FieldSet) -> FieldSet {
        let same = |column| gold.row.get(column) == system.row.get(column);
        let same_head = match (gold.head, system.head) {
            (Head::Word(g), Head::Word(s)) => self.partners[g as usize] == Some(s as usize),
            (g, s) => g == s,
        };
        agreed_labels(gold, system, known, self.labels)
            | field(XPOS, same(Column::Xpos))
            | field(
                LEMMA,
                same(Column::Lemma) || gold.row.get(Column::Lemma) == "_",
            )
            | field(HEAD, same_head)
            | field(FUNCTION_WORDS, self.function_words_agree(gold, system))
    }

    fn function_words_agree(&self, gold: &Word, system: &Word) -> bool {
        const LABELS: FieldSet = UPOS | FEATS | RELATION;
        let mut others = self.system.function_words(system);
        self.gold.function_words(gold).all(|g| {
            let word = &self.gold.words[g];
            others.next().is_some_and(|s| {
                let agreed =
                    agreed_labels(word, &self.system.words[s], self.known(word), self.labels);
                self.partners[g] == Some(s) && agreed & LABELS == LABELS
            })
        }) && others.next().is_none()
    }
}

/// Returns which of UPOS, features and relation agree. What gold does not know counts as agreed.
fn agreed_labels(gold: &Word, system: &Word, known: FieldSet, labels: Labels) -> FieldSet {
    let [left, right] = [gold, system].map(|word| word.row.get(Column::Feats));
    let same_relation = match labels {
        Labels::Ud => gold.base_relation() == system.base_relation(),
        Labels::Own => gold.row.get(Column::Deprel) == system.row.get(Column::Deprel),
    };
    !known
        | field(
            UPOS,
            gold.row.get(Column::Upos) == system.row.get(Column::Upos),
        )
        | field(
            FEATS,
            left == right || scored_features(left, labels) == scored_features(right, labels),
        )
        | field(RELATION, same_relation)
}

/// Returns the features that count, sorted. Of UD's, those are the ones that were universal in 2018.
fn scored_features(feats: &str, labels: Labels) -> Vec<&str> {
    #[rustfmt::skip]
    const NAMES: [&str; 21] = [
        "Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender",
        "Mood", "NumType", "Number", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex",
        "Tense", "VerbForm", "Voice",
    ];
    let counts = |feature: &&str| {
        labels == Labels::Own || NAMES.contains(&feature.split('=').next().unwrap_or(feature))
    };
    let mut features: Vec<_> = feats.split('|').filter(counts).collect();
    features.sort_unstable();
    features
}
