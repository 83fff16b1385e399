//! Pairing gold and system words. Plain words pair when they cover the same characters. Where
//! either side has a multiword token, words pair by the longest common subsequence of forms.

use std::ops::Range;

use crate::corpus::{Corpus, Word};

/// Returns, for each gold word, the index of its system word.
pub fn align(gold: &[Word], system: &[Word]) -> Vec<Option<usize>> {
    let mut partners = vec![None; gold.len()];
    let (mut g, mut s) = (0, 0);
    while let (Some(gold_word), Some(system_word)) = (gold.get(g), system.get(s)) {
        if gold_word.in_multiword || system_word.in_multiword {
            let (golds, systems) = multiword_region(gold, system, g, s);
            for (left, right) in common_subsequence(&gold[golds.clone()], &system[systems.clone()])
            {
                partners[golds.start + left] = Some(systems.start + right);
            }
            (g, s) = (golds.end, systems.end);
        } else if gold_word.span == system_word.span {
            partners[g] = Some(s);
            (g, s) = (g + 1, s + 1);
        } else if gold_word.span.start <= system_word.span.start {
            g += 1;
        } else {
            s += 1;
        }
    }
    partners
}

/// Returns the indices of the system words over scored text that are no gold word's partner.
pub fn unpaired(gold: &Corpus, system: &Corpus, partners: &[Option<usize>]) -> Vec<usize> {
    let mut is_paired = vec![false; system.words.len()];
    for &index in partners.iter().flatten() {
        is_paired[index] = true;
    }
    (0..system.words.len())
        .filter(|&index| !is_paired[index] && gold.is_scored(&system.words[index].span))
        .collect()
}

/// Returns the words of each side under the multiword token at `g` or `s`, and those that overlap
/// it.
fn multiword_region(
    gold: &[Word],
    system: &[Word],
    g: usize,
    s: usize,
) -> (Range<usize>, Range<usize>) {
    let token = if gold[g].in_multiword {
        &gold[g].span
    } else {
        &system[s].span
    };
    let starts_before =
        |word: &Word| usize::from(!word.in_multiword && word.span.start < token.start);
    let first = [g + starts_before(&gold[g]), s + starts_before(&system[s])];
    let (mut next, mut end) = (first, token.end);
    loop {
        let words = [gold.get(next[0]), system.get(next[1])];
        let is_inside = |word: &&Word| {
            if word.in_multiword {
                word.span.start < end
            } else {
                word.span.end <= end
            }
        };
        let waiting = (0..2).filter_map(|side| Some((side, words[side]?)));
        match waiting.min_by_key(|(_, word)| word.span.start) {
            Some((side, word)) if words.iter().flatten().any(is_inside) => {
                if word.in_multiword {
                    end = end.max(word.span.end);
                }
                next[side] += 1;
            }
            _ => return (first[0]..next[0], first[1]..next[1]),
        }
    }
}

/// Aligns words by the longest common subsequence of their forms. Ties are broken as the official
/// scorer breaks them: by skipping the gold word.
fn common_subsequence(gold: &[Word], system: &[Word]) -> Vec<(usize, usize)> {
    let same_form =
        |(a, b): (&Word, &Word)| a.in_multiword && b.in_multiword && a.form() == b.form();
    if gold.len() == system.len() && gold.iter().zip(system).all(same_form) {
        return (0..gold.len()).map(|index| (index, index)).collect();
    }
    let [gold, system] =
        [gold, system].map(|words| words.iter().map(Word::folded_form).collect::<Vec<_>>());
    // longest[g][s] is the length of the answer for gold[g..] and system[s..].
    let mut longest = vec![vec![0u32; system.len() + 1]; gold.len() + 1];
    for g in (0..gold.len()).rev() {
        for s in (0..system.len()).rev() {
            longest[g][s] = if gold[g] == system[s] {
                longest[g + 1][s + 1] + 1
            } else {
                longest[g + 1][s].max(longest[g][s + 1])
            };
        }
    }
    let mut pairs = Vec::new();
    let (mut g, mut s) = (0, 0);
    while g < gold.len() && s < system.len() {
        if gold[g] == system[s] {
            pairs.push((g, s));
            (g, s) = (g + 1, s + 1);
        } else if longest[g + 1][s] == longest[g][s] {
            g += 1;
        } else {
            s += 1;
        }
    }
    pairs
}
