//! What a scheme loses on a corpus: letters that share a Latin spelling, and words that then
//! collide (ScriptMix, section 3.2 and Table 1). Case is ignored throughout.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use icu_properties::props::Script;
use rayon::prelude::*;

use crate::fallback::latin_for;
use crate::letters::script_name;
use crate::{LetterCounts, Scheme, normalize};

/// Latin strings, each with the letters or words that it can come from.
type Sources = BTreeMap<String, BTreeSet<String>>;

/// How often each form occurs.
#[derive(Default)]
pub struct WordCounts(pub HashMap<String, usize>);

/// The letters and words that a scheme no longer tells apart.
pub struct Collapse {
    pub letters: Sources,
    /// Commonest first.
    pub collisions: Vec<(String, BTreeSet<String>)>,
    /// The forms, as they were given, that hold a collapsed letter.
    pub touched_forms: HashSet<String>,
    /// Running words that are touched, and that collide with another.
    pub touched: usize,
    pub colliding: usize,
}

impl WordCounts {
    pub fn add<'a>(&mut self, words: impl ParallelIterator<Item = &'a str>) {
        let count = |mut counts: HashMap<_, usize>, word| {
            *counts.entry(word).or_default() += 1;
            counts
        };
        let parts: Vec<_> = words.fold(HashMap::new, count).collect();
        for (word, count) in parts.into_iter().flatten() {
            *self.0.entry(word.to_owned()).or_default() += count;
        }
    }

    pub fn letters(&self) -> LetterCounts {
        let mut letters = LetterCounts::default();
        self.0
            .iter()
            .for_each(|(word, &count)| letters.add(word, count));
        letters
    }

    pub fn collapse(&self, scheme: &Scheme) -> Collapse {
        let describe = |(form, &count): (_, _)| Word::new(form, count, scheme);
        let mut words: Vec<_> = self.0.par_iter().map(describe).collect();
        let letters = collapsed(&spellings(&self.letters(), &words, scheme), scheme);
        let sources: HashSet<_> = letters.values().flatten().map(String::as_str).collect();
        let longest = sources.iter().map(|source| source.len()).max().unwrap_or(0);
        let is_touched =
            |word: &&Word| parts(&word.folded, longest).any(|part| sources.contains(part));
        let touched: Vec<_> = words.par_iter().filter(is_touched).collect();
        let touched_forms = touched.iter().map(|word| word.form.clone()).collect();
        let touched = touched.iter().map(|word| word.count).sum();

        words.retain(|word| word.folded.contains(char::is_alphabetic));
        words.par_sort_unstable_by(|a, b| a.latin.cmp(&b.latin));
        let mut groups: Vec<_> = words
            .chunk_by(|a, b| a.latin == b.latin)
            .filter(|group| group.iter().any(|word| word.folded != group[0].folded))
            .map(|group| (group.iter().map(|word| word.count).sum::<usize>(), group))
            .collect();
        groups.sort_by_key(|&(count, _)| Reverse(count));
        let collision = |(_, group): &(_, &[Word])| {
            (
                group[0].latin.clone(),
                group.iter().map(|word| word.folded.clone()).collect(),
            )
        };
        Collapse {
            collisions: groups.iter().map(collision).collect(),
            colliding: groups.iter().map(|(count, _)| count).sum(),
            letters,
            touched_forms,
            touched,
        }
    }
}

struct Word<'a> {
    form: &'a String,
    count: usize,
    folded: String,
    latin: String,
}

impl<'a> Word<'a> {
    fn new(form: &'a String, count: usize, scheme: &Scheme) -> Self {
        let small = scheme.folded(form).to_lowercase();
        Self {
            form,
            count,
            folded: normalize(&small).into_owned(),
            latin: scheme.romanize(&small).to_lowercase(),
        }
    }
}

/// Returns every substring of at most `longest` bytes.
fn parts(text: &str, longest: usize) -> impl Iterator<Item = &str> {
    let from = move |start| (1..=longest).filter_map(move |length| text.get(start..start + length));
    text.char_indices().flat_map(move |(start, _)| from(start))
}

/// Returns the spellings of the corpus's non-Latin letters, and of the digraphs in it that have a
/// rule.
fn spellings(letters: &LetterCounts, words: &[Word], scheme: &Scheme) -> Sources {
    let mut spellings = Sources::new();
    let mut note = |latin: &str, source: String| {
        if !latin.is_empty() {
            spellings
                .entry(latin.to_lowercase())
                .or_default()
                .insert(source);
        }
    };
    // A few foreign names must not make all of the corpus's own letters look ambiguous.
    let scripts = letters.scripts();
    let total: usize = scripts.iter().map(|(_, count)| count).sum();
    let is_major = |name| {
        scripts
            .iter()
            .any(|&(other, count)| other == name && count * 20 >= total)
    };
    for &(letter, script) in letters
        .0
        .keys()
        .filter(|&&(_, script)| is_major(script_name(script)))
    {
        let rules = scheme.rules(letter);
        if rules.is_empty() && script != Script::Latin {
            note(&latin_for(letter, scheme.reading()), letter.to_string());
        }
        for rule in rules {
            let source = rule.source_text();
            if words.par_iter().any(|word| word.folded.contains(&source)) {
                note(&rule.latin, source);
            }
        }
    }
    spellings
}

/// Returns the letters that collapse. A letter collapses if another has its spelling, or two others
/// in a row do, as n and g make ng.
fn collapsed(spellings: &Sources, scheme: &Scheme) -> Sources {
    let mut collapsed = Sources::new();
    let mut note = |latin: &str, sources: &BTreeSet<String>| {
        collapsed
            .entry(latin.to_owned())
            .or_default()
            .extend(sources.iter().cloned());
    };
    for (latin, sources) in spellings {
        if sources.len() > 1 {
            note(latin, sources);
        }
        for (left, right) in latin
            .char_indices()
            .skip(1)
            .map(|(at, _)| latin.split_at(at))
        {
            let (Some(firsts), Some(seconds)) = (spellings.get(left), spellings.get(right)) else {
                continue;
            };
            // A context rule may keep the pair apart, as in n'g.
            let mut pairs = firsts
                .iter()
                .flat_map(|a| seconds.iter().map(move |b| format!("{a}{b}")));
            if pairs.any(|pair| {
                !sources.contains(&pair) && scheme.romanize(&pair).to_lowercase() == *latin
            }) {
                note(left, &(firsts | sources));
                note(right, &(seconds | sources));
            }
        }
    }
    collapsed
}
