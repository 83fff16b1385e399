//! Which apostrophes at the edges of words are letters, and which are quotation marks.

use super::Context;
use super::marks::last_stop;
use crate::text::{Case, case_of, fold_apostrophe, is_in_word, is_letter, key};

/// The most words that a quotation is followed for.
const MAX_QUOTED_WORDS: usize = 150;

/// An apostrophe or a quotation mark at the edge of a word.
struct Edge {
    at: usize,
    mark: char,
    /// The numbers of its run of text and of its sentence.
    run: usize,
    sentence: usize,
    is_start: bool,
    /// Whether a letter stands beside it. If not, it is surely a quotation mark.
    touches_letter: bool,
    /// Whether the treebank has the word with this mark as a letter.
    is_known: bool,
    is_before_capital: bool,
}

/// Returns whether the character may be a letter of a word, though Unicode says it is none.
pub(super) fn may_be_letter(c: char, context: Context) -> bool {
    "'’‘".contains(c) || "\"”´`′″".contains(c) && context.lexicon.has_letter_like(c)
}

/// Returns the sorted offsets of the apostrophes that begin or end a word and have no partner.
pub(super) fn edge_letters(runs: &[(usize, &str)], context: Context) -> Vec<usize> {
    let edges = edges(runs, context);
    let mut is_paired = vec![false; edges.len()];
    for (index, opener) in edges.iter().enumerate() {
        if opener.is_start && !opener.is_known {
            let later = edges
                .iter()
                .enumerate()
                .skip(index + 1)
                .take(MAX_QUOTED_WORDS);
            let near = later.take_while(|(_, edge)| edge.run <= opener.run + MAX_QUOTED_WORDS);
            let alike =
                near.filter(|&(other, edge)| !is_paired[other] && is_pair(opener.mark, edge.mark));
            let closers = Vec::from_iter(alike.take_while(|(_, edge)| {
                !edge.is_start || edge.mark != opener.mark || edge.is_known
            }));
            // A word such as 'tis must not pair with one such as dogs' in a later sentence.
            let may_go_on = opener.is_before_capital || !"'’".contains(opener.mark);
            let in_reach = closers.iter().filter(|(_, edge)| {
                !edge.is_start
                    && (may_go_on || !edge.touches_letter || edge.sentence == opener.sentence)
            });
            // The surest closes it. Of equals, one at the opener's word does, or else the last in the
            // nearest sentence.
            let closer = in_reach.min_by_key(|(_, edge)| {
                (
                    edge.run != opener.run || edge.is_known,
                    edge.touches_letter,
                    edge.is_known,
                    edge.sentence,
                    std::cmp::Reverse(edge.at),
                )
            });
            if let Some(&(other, _)) = closer {
                (is_paired[index], is_paired[other]) = (true, true);
            }
        }
    }
    let is_letter = |&(index, edge): &(usize, &Edge)| {
        // Two in a row are typed for a double quotation mark, unless the outer one has a partner.
        let outer = if edge.is_start {
            index.wrapping_sub(1)
        } else {
            index + 1
        };
        let is_twin = |other: &Edge| {
            other.mark == edge.mark && other.at.abs_diff(edge.at) == edge.mark.len_utf8()
        };
        let is_double =
            !edge.is_known && edges.get(outer).is_some_and(is_twin) && !is_paired[outer];
        !is_paired[index] && !is_double && edge.touches_letter && may_be_letter(edge.mark, context)
    };
    edges
        .iter()
        .enumerate()
        .filter(is_letter)
        .map(|(_, edge)| edge.at)
        .collect()
}

fn is_pair(opener: char, closer: char) -> bool {
    match opener {
        '‚' => "‘’'".contains(closer),
        '„' | '“' => "“”\"".contains(closer),
        '‘' => "‘’'".contains(closer),
        _ => opener == closer,
    }
}

fn edges(runs: &[(usize, &str)], context: Context) -> Vec<Edge> {
    let has_double = context.lexicon.has_letter_like('"');
    let is_mark = |c| c == '‚' || has_double && "„“".contains(c) || may_be_letter(c, context);
    let (mut edges, mut sentence) = (Vec::new(), 0);
    for (run, &(start, text)) in runs.iter().enumerate() {
        for (at, mark) in text.char_indices().filter(|&(_, c)| is_mark(c)) {
            let (left, right) = (&text[..at], &text[at + mark.len_utf8()..]);
            let (before, after) = (left.chars().next_back(), right.chars().next());
            let [follows_word, is_before_word] = [before, after].map(|c| c.is_some_and(is_in_word));
            if follows_word && is_before_word {
                continue;
            }
            let is_start =
                is_before_word || !left.contains(is_in_word) && right.contains(is_in_word);
            let is_part = |c| is_in_word(c) || fold_apostrophe(c) == fold_apostrophe(mark);
            let (word, touches_letter) = if is_start {
                let end = right
                    .chars()
                    .take(40)
                    .take_while(|&c| is_part(c))
                    .map(char::len_utf8)
                    .sum::<usize>();
                (
                    &text[at..text.len() - right.len() + end],
                    after.is_some_and(is_letter),
                )
            } else {
                let length = left
                    .chars()
                    .rev()
                    .take(40)
                    .take_while(|&c| is_part(c))
                    .map(char::len_utf8)
                    .sum::<usize>();
                (
                    &text[at - length..text.len() - right.len()],
                    before.is_some_and(|c| is_in_word(c) && !c.is_numeric()),
                )
            };
            let is_known = touches_letter && context.lexicon.has_word(&key(word));
            edges.push(Edge {
                at: start + at,
                mark,
                run,
                sentence,
                is_start,
                touches_letter,
                is_known,
                is_before_capital: case_of(word) == Case::Upper,
            });
        }
        if !edges.is_empty() && last_stop(text, context).is_some() {
            sentence += 1;
        }
    }
    edges
}
