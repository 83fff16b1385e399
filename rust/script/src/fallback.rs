//! The general romanisation, one character at a time, from the `any_ascii` tables.

use std::borrow::Cow;
use std::sync::LazyLock;

use icu_properties::props::{IndicSyllabicCategory as Indic, LineBreak, Script, SentenceTerminal};
use icu_properties::script::ScriptWithExtensions;
use icu_properties::{CodePointMapData, CodePointSetData};

use crate::Reading;
use crate::letters::is_capital;
use crate::table::Table;

/// The vowel that a consonant of an abugida has unless a sign cancels it.
pub(crate) const INHERENT_VOWEL: char = 'a';

static CORRECTIONS: LazyLock<Table> = LazyLock::new(|| {
    Table::parse(include_str!("../data/general.tsv")).expect("the shipped table is valid")
});

/// Returns the general romanisation of a character, without any inherent vowel. Latin letters stay
/// as they are, and so do the digits, marks and signs that Latin text uses.
pub(crate) fn latin_for(c: char, reading: Reading) -> Cow<'static, str> {
    let shared = [Script::Latin, Script::Common, Script::Inherited];
    let scripts = ScriptWithExtensions::new().get_script_extensions_val(c);
    if c.is_whitespace() || scripts.iter().any(|script| shared.contains(&script)) {
        return c.to_string().into();
    }
    // A space would split the word.
    let ascii: Cow<_> = match any_ascii::any_ascii_char(c) {
        " " => ":".into(),
        ascii if ascii.contains(char::is_whitespace) => ascii.split_whitespace().collect(),
        ascii => ascii.into(),
    };
    match reading {
        Reading::First => ascii,
        Reading::Second => corrected(c, ascii),
    }
}

fn corrected(c: char, ascii: Cow<'static, str>) -> Cow<'static, str> {
    if let Some(rules) = CORRECTIONS.rules.get(&c) {
        return rules[0].latin.as_str().into();
    }
    let is_stop = CodePointSetData::new::<SentenceTerminal>().contains(c);
    match indic(c) {
        _ if is_stop && !ascii.ends_with(['.', '?', '!']) => ".".into(),
        Indic::Virama | Indic::PureKiller | Indic::InvisibleStacker if is_abugida(c) => "".into(),
        Indic::Virama | Indic::PureKiller | Indic::InvisibleStacker => "ˌ".into(),
        Indic::ConsonantKiller => "ˌ".into(),
        _ if ascii.is_empty() => c.to_string().into(),
        _ if !is_capital(c) => ascii.to_lowercase().into(),
        _ => ascii,
    }
}

/// Returns whether an inherent vowel follows the character, unless the next one cancels it.
pub(crate) fn has_inherent_vowel(c: char, reading: Reading) -> bool {
    reading != Reading::First
        && matches!(indic(c), Indic::Consonant | Indic::Nukta)
        && is_abugida(c)
        && !latin_for(c, reading).ends_with(['a', 'e', 'i', 'o', 'u', c])
}

pub(crate) fn cancels_inherent_vowel(c: char) -> bool {
    matches!(
        indic(c),
        Indic::VowelDependent
            | Indic::Virama
            | Indic::PureKiller
            | Indic::InvisibleStacker
            | Indic::Nukta
            | Indic::ConsonantMedial
            | Indic::ConsonantSubjoined
    )
}

/// Returns whether its script marks a consonant that has no vowel. Tibetan and the scripts of
/// mainland South-East Asia often do not.
fn is_abugida(c: char) -> bool {
    CodePointMapData::<LineBreak>::new().get(c) != LineBreak::ComplexContext
        && ![Script::Tibetan, Script::PhagsPa, Script::KayahLi].contains(&script_of(c))
}

fn indic(c: char) -> Indic {
    CodePointMapData::<Indic>::new().get(c)
}

fn script_of(c: char) -> Script {
    CodePointMapData::<Script>::new().get(c)
}
