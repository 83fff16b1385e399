//! Which spaces lie inside a token, as in `10 000` or in Vietnamese.

use crate::Span;
use crate::text::{CONTEXT_CHARS, first, runs, shape};
use crate::weights::Features;

/// Returns the words on both sides of each space, and whether they are of one token.
pub(crate) fn examples<'a>(text: &'a str, tokens: &[Span]) -> Vec<([&'a str; 2], bool)> {
    let parts = Vec::from_iter(tokens.iter().flat_map(|token| {
        let own = runs(&text[token.clone()]);
        own.map(|(at, run)| (token.start + at, run, token.end))
    }));
    let pairs = parts.iter().zip(parts.iter().skip(1));
    let examples = pairs.filter_map(|(&(start, left, token_end), &(next, right, _))| {
        let end = start + left.len();
        (end + 1 == next).then_some(([left, right], end != token_end))
    });
    examples.collect()
}

/// Returns the tokens that these parts make. `is_joined` is given the words around a space.
pub(crate) fn joined(
    text: &str,
    parts: Vec<Span>,
    is_joined: impl Fn([&str; 2]) -> bool,
) -> Vec<Span> {
    let mut tokens: Vec<Span> = Vec::new();
    let mut before = 0..0;
    for part in parts {
        let words = [&text[before.clone()], &text[part.clone()]];
        match tokens.last_mut() {
            Some(token) if before.end + 1 == part.start && is_joined(words) => token.end = part.end,
            _ => tokens.push(part.clone()),
        }
        before = part;
    }
    tokens
}

/// Returns the features of a space. `spell` gives a word as features quote it.
pub(crate) fn features(words: [&str; 2], spell: fn(&str) -> String) -> Features {
    let shapes = words.map(shape).join(" ");
    let lengths = words.map(|word| word.chars().take(5).count());
    let [left, right] = words.map(|word| spell(first(word, CONTEXT_CHARS)));
    Features::new(&[
        format_args!("shapes {shapes}"),
        format_args!("lengths {shapes} {} {}", lengths[0], lengths[1]),
        format_args!("left {left}"),
        format_args!("right {right}"),
        format_args!("both {left} {right}"),
    ])
}
