//! One spelling for text that looks the same.

use std::borrow::Cow;
use std::sync::LazyLock;

use icu_normalizer::ComposingNormalizerBorrowed as Normalizer;
use icu_normalizer::properties::{
    CanonicalCombiningClassMapBorrowed as Classes, CanonicalDecompositionBorrowed as Decomposition,
    Decomposed,
};
use icu_properties::{CodePointSetData, props::DefaultIgnorableCodePoint};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) const NFC: Normalizer = Normalizer::new_nfc();

/// Returns the word in NFC, with presentation forms folded and invisible characters stripped. A
/// word of nothing else stays as it is, and an empty one becomes `_`.
pub fn normalize(word: &str) -> Cow<'_, str> {
    match fold(word, |_| false) {
        _ if word.is_empty() => "_".into(),
        folded if folded.trim().is_empty() => word.into(),
        folded => folded,
    }
}

/// Returns the text in NFC, with presentation forms folded and no invisible characters.
/// Presentation forms that pass `is_kept` are not folded.
pub(crate) fn fold(text: &str, is_kept: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(|c| is_presentation_form(c) || is_invisible(c)) {
        return NFC.normalize(text);
    }
    let mut folded = String::with_capacity(text.len());
    for c in text.chars().filter(|&c| !is_invisible(c)) {
        if is_presentation_form(c) && !is_kept(c) {
            // Some ligatures stand for a whole phrase, whose spaces would split the word.
            folded.extend(nfkc(c).filter(|&letter| letter != ' '));
        } else {
            folded.push(c);
        }
    }
    NFC.normalize(&folded).into_owned().into()
}

/// Returns whether it is a Latin, Armenian, Hebrew or Arabic ligature or positional shape.
fn is_presentation_form(c: char) -> bool {
    matches!(c, '\u{FB00}'..='\u{FB4F}') || is_arabic_presentation_form(c)
}

fn is_arabic_presentation_form(c: char) -> bool {
    matches!(c, '\u{FB50}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}')
}

fn nfkc(c: char) -> impl Iterator<Item = char> {
    Normalizer::new_nfkc().normalize_iter(std::iter::once(c))
}

/// Returns the letters of an Arabic presentation form, and any other character as it is.
#[inline]
pub fn fold_arabic(c: char) -> impl Iterator<Item = char> {
    let (letters, unchanged) = if is_arabic_presentation_form(c) {
        (Vec::from_iter(nfkc(c)), None)
    } else {
        (Vec::new(), Some(c))
    };
    letters.into_iter().chain(unchanged)
}

/// Returns whether Unicode gives the character no glyph, as with joiners and direction marks.
#[inline]
pub fn is_default_ignorable(c: char) -> bool {
    !c.is_ascii() && CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
}

fn is_invisible(c: char) -> bool {
    c.is_control() && !c.is_whitespace() || is_default_ignorable(c)
}

/// Returns whether `fold` leaves the character alone when it stands by itself.
pub(crate) fn is_normalized(c: char) -> bool {
    !is_invisible(c) && !is_presentation_form(c) && NFC.is_normalized(c.encode_utf8(&mut [0; 4]))
}

pub(crate) fn can_reorder(c: char) -> bool {
    Classes::new().get_u8(c) != 0
}

/// For each character that NFC joins to an earlier one, those that it can be joined to.
static PARTNERS: LazyLock<FxHashMap<char, FxHashSet<char>>> = LazyLock::new(|| {
    let mut partners = FxHashMap::<_, FxHashSet<_>>::default();
    for whole in '\0'..='\u{FFFF}' {
        if let Decomposed::Expansion(first, second) = Decomposition::new().decompose(whole)
            && is_normalized(whole)
        {
            partners.entry(second).or_default().insert(first);
        }
    }
    partners
});

/// Returns whether NFC joins the character to some earlier one. Beyond the first plane, any might
/// be.
pub(crate) fn can_compose(c: char) -> bool {
    c > '\u{FFFF}' || PARTNERS.contains_key(&c)
}

/// Returns whether NFC could join `second` to `first`, or to a letter under the marks of `first`.
pub(crate) fn may_compose(first: char, second: char) -> bool {
    let class = |c| Classes::new().get_u8(c);
    second > '\u{FFFF}'
        || PARTNERS
            .get(&second)
            .is_some_and(|firsts| firsts.contains(&first))
        || matches!(Decomposition::new().decompose(first), Decomposed::Expansion(base, mark)
            if (1..class(mark)).contains(&class(second)) && may_compose(base, second))
}
