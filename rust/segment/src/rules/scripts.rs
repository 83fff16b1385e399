//! The conventions of scripts that Unicode's properties do not record.

use icu_properties::props::{LineBreak, Script};
use icu_properties::{CodePointMapData, PropertyNamesShort};

/// The scripts whose full stop is a danda, or looks like one.
pub(super) const WITH_DANDA: &[Script] = &[
    Script::Bengali,
    Script::Brahmi,
    Script::Chakma,
    Script::Devanagari,
    Script::Grantha,
    Script::Gujarati,
    Script::Gurmukhi,
    Script::Kaithi,
    Script::Kannada,
    Script::Lepcha,
    Script::Limbu,
    Script::Malayalam,
    Script::MeeteiMayek,
    Script::Modi,
    Script::Myanmar,
    Script::Newa,
    Script::OlChiki,
    Script::Oriya,
    Script::Saurashtra,
    Script::Sharada,
    Script::Sinhala,
    Script::SylotiNagri,
    Script::Takri,
    Script::Tamil,
    Script::Telugu,
    Script::Tibetan,
    Script::Tirhuta,
];

/// Stops that lack the property Sentence_Terminal: Tibetan's shads, Hebrew's sof pasuq, Thai's
/// angkhankhu and khomut, Georgian's paragraph separator, and ellipses.
pub(super) const MORE_STOPS: &str = "།༎༏༐༑༒༔׃๚๛჻…⋯";
/// Burmese's little section has that property, but serves as a comma.
pub(super) const FALSE_STOPS: &str = "၊";
/// The Tibetan syllable endings whose own stroke stands for the shad, so that only a space follows.
pub(super) const WITHOUT_SHAD: [&str; 5] = ["ཀ", "ག", "གི", "གོ", "ཀོ"];
/// The Tibetan head marks, which start a text and have shads of their own.
pub(super) const HEAD_MARKS: [char; 2] = ['༄', '༅'];
/// The scripts in which a dot is a pause, and the full stop is another mark.
const WITH_DOT_FOR_PAUSE: &[Script] = &[Script::Armenian];
/// Marks that end the syllable or the abbreviation before them: Tibetan's tshegs, and the
/// abbreviation signs of Devanagari, Gujarati, Bengali and Gurmukhi.
pub(super) const SUFFIXED: &str = "་༌॰૰৽੶";

/// The alphabets that have a colon or a middle dot inside words, as in `EU:n` and `col·lecció`.
const WITH_INNER_COLON: &[Script] = &[Script::Latin, Script::Cyrillic, Script::Greek];
/// The scripts in which one character may well be a word, so that it is no initial.
const SYLLABIC: &[Script] = &[
    Script::CanadianAboriginal,
    Script::Cherokee,
    Script::Ethiopic,
    Script::Hangul,
    Script::Vai,
    Script::Yi,
];
/// The vowels of the Latin, Cyrillic and Greek alphabets, without their diacritics.
pub(super) const VOWELS: &str = "aeiouyæøœıəɛɔɨʉаеиоуыэюяієѣѧѫъәөүұαεηιουω";

pub(super) fn script(c: char) -> Script {
    CodePointMapData::<Script>::new().get(c)
}

pub(crate) fn script_name(c: char) -> &'static str {
    PropertyNamesShort::<Script>::new()
        .get(script(c))
        .unwrap_or("")
}

pub(super) fn pauses_at_dots(letter: char) -> bool {
    WITH_DOT_FOR_PAUSE.contains(&script(letter))
}

/// Returns whether a colon or a middle dot beside this letter divides words. In the scripts of India
/// a colon is typed for the visarga.
pub(crate) fn has_dividers(letter: char) -> bool {
    let own = script(letter);
    let is_shared = [Script::Common, Script::Inherited].contains(&own);
    !is_shared && !WITH_INNER_COLON.contains(&own) && !WITH_DANDA.contains(&own)
}

/// Returns whether the letter's script has no spaces between words.
pub(super) fn is_unspaced(letter: char) -> bool {
    let class = CodePointMapData::<LineBreak>::new().get(letter);
    let is_wide = [
        LineBreak::Ideographic,
        LineBreak::ConditionalJapaneseStarter,
    ]
    .contains(&class);
    (is_wide || class == LineBreak::ComplexContext) && letter.is_alphabetic()
}

pub(super) fn is_syllable(letter: char) -> bool {
    is_unspaced(letter) || SYLLABIC.contains(&script(letter))
}
