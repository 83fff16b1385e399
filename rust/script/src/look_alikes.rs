//! Letters that were typed in the wrong script, such as a Latin `o` in a Cyrillic word.

use std::borrow::Cow;
use std::sync::LazyLock;

use icu_normalizer::DecomposingNormalizerBorrowed as Decomposer;
use icu_properties::props::Script;
use rustc_hash::FxHashMap;

use crate::letters::{is_mark, lower, script_of_letter};
use crate::normalize::NFC;

/// The scripts that have look-alikes. Of two that fit a word equally well, the later one wins.
pub(crate) const SCRIPTS: [Script; 6] = [
    Script::Latin,
    Script::Cherokee,
    Script::Coptic,
    Script::Armenian,
    Script::Greek,
    Script::Cyrillic,
];
/// The languages of the Caucasus write this stroke, which most keyboards lack.
const PALOCHKA: char = 'ӏ';
pub(crate) const CAPITAL_PALOCHKA: char = 'Ӏ';
pub(crate) const CYRILLIC_I: char = 'І';
/// The vowels that follow a palochka, and the consonants that it most often follows.
const VOWELS: &str = "аеиоуыэ";
const EJECTIVES: &str = "гклптфхцчшщ";
/// What Russian writes after a digit, as in `1ый`.
const ORDINAL_ENDINGS: [&str; 15] = [
    "ая", "е", "ого", "ое", "ой", "ом", "ому", "ую", "ые", "ый", "ым", "ыми", "ых", "ий", "им",
];

/// For a letter and another script, the letter of that script that looks the same.
static TWINS: LazyLock<FxHashMap<(char, Script), char>> = LazyLock::new(|| {
    let mut twins = FxHashMap::default();
    let lines = include_str!("../data/look-alikes.txt").lines();
    for line in lines.filter(|line| !line.starts_with('#')) {
        for twin in line.chars() {
            let script = script_of_letter(twin).expect("the table holds only letters");
            for letter in line.chars() {
                twins.entry((letter, script)).or_insert(twin);
            }
        }
    }
    twins
});

/// Returns a word in NFC with each run of letters in one script, where look-alikes can make it so.
/// Characters that pass `is_kept` stay.
pub(crate) fn fold_look_alikes(word: &str, is_kept: impl Fn(char) -> bool) -> Cow<'_, str> {
    let mut scripts = word.chars().filter_map(script_of_letter);
    let first = scripts.next();
    let is_mixed = scripts.any(|script| Some(script) != first);
    if !is_mixed && !word.contains(['1', CYRILLIC_I, PALOCHKA, CAPITAL_PALOCHKA]) {
        return word.into();
    }
    let characters = Vec::from_iter(word.chars());
    let mut folded = String::with_capacity(word.len());
    for run in characters.chunk_by(|&a, &b| is_in_run(a) && is_in_run(b)) {
        let votes = |script| run.iter().filter(|&&c| is_of(c, script)).count();
        let has_letters = |&script: &Script| run.iter().any(|&c| is_of(c, script));
        let spellings = SCRIPTS
            .into_iter()
            .filter(has_letters)
            .filter_map(|script| Some((script, respelled(run, script, &is_kept)?)));
        let best =
            spellings.max_by_key(|(script, spelling)| (is_roman_numeral(spelling), votes(*script)));
        match best {
            Some((_, spelling)) if !is_inflected_acronym(run) => folded.push_str(&spelling),
            _ => folded.extend(run),
        }
    }
    NFC.normalize(&folded).into_owned().into()
}

/// Returns whether it belongs to a run, which is what must be in one script. A hyphen ends a run.
pub(crate) fn is_in_run(c: char) -> bool {
    script_of_letter(c).is_some_and(|script| SCRIPTS.contains(&script))
        || c.is_ascii_digit()
        || is_mark(c)
}

fn is_of(c: char, script: Script) -> bool {
    script_of_letter(c) == Some(script)
}

/// Returns the run in this script alone, or `None` if some letter has no look-alike there.
fn respelled(run: &[char], script: Script, is_kept: impl Fn(char) -> bool) -> Option<String> {
    let has_small = run.iter().any(|&c| c.is_lowercase() && !is_stroke(c));
    let is_in_capitals = !has_small && run.iter().filter(|&&c| !is_stroke(c)).count() > 1;
    let palochka = match is_in_capitals || is_kept(CAPITAL_PALOCHKA) && !is_kept(PALOCHKA) {
        true => CAPITAL_PALOCHKA,
        false => PALOCHKA,
    };
    let mut spelling = String::new();
    for (at, &c) in run.iter().enumerate() {
        let is_free = !is_kept(c) || lower(c) == PALOCHKA;
        if script == Script::Cyrillic && is_free && is_palochka(run, at, has_small) {
            spelling.push(palochka);
        } else if script_of_letter(c).is_none_or(|own| own == script) {
            spelling.push(c);
        } else if !is_free {
            return None;
        } else if let Some(&twin) = TWINS.get(&(c, script)) {
            spelling.push(twin);
        } else {
            let mut parts = Decomposer::new_nfd().normalize_iter(std::iter::once(c));
            spelling.push(*TWINS.get(&(parts.next()?, script))?);
            spelling.extend(parts);
        }
    }
    Some(spelling)
}

fn is_stroke(c: char) -> bool {
    matches!(
        c,
        PALOCHKA | CAPITAL_PALOCHKA | CYRILLIC_I | 'I' | 'Ι' | 'l' | '1'
    )
}

/// Returns whether a character of a Cyrillic run is a palochka, and not a digit or the vowel `І`.
fn is_palochka(run: &[char], at: usize, has_small: bool) -> bool {
    if !is_stroke(run[at]) {
        return false;
    }
    let before = at.checked_sub(1).map(|at| run[at]);
    let after = run.get(at + 1).copied();
    let is_among = |c: Option<char>, letters: &str| c.is_some_and(|c| letters.contains(lower(c)));
    let is_letter = |c: Option<char>| c.is_some_and(|c| is_of(c, Script::Cyrillic));
    let opens_syllable = is_among(after, VOWELS) && (at == 0 || is_among(before, EJECTIVES));
    match run[at] {
        '1' if at == 0 => {
            let rest = String::from_iter(&run[1..]).to_lowercase();
            opens_syllable && !ORDINAL_ENDINGS.contains(&rest.as_str())
        }
        '1' if after.is_none() => is_letter(before) && has_small && at > 1,
        '1' => is_letter(before) && is_letter(after) && has_small || opens_syllable,
        // In a name such as УкрІнформ, it starts the second part.
        CYRILLIC_I if at > 2 && run[0].is_uppercase() && is_among(after, "нс") => false,
        CYRILLIC_I => is_letter(before) && has_small,
        'I' | 'Ι' => at > 0 && has_small || opens_syllable,
        'l' => is_letter(before) || opens_syllable,
        _ => true,
    }
}

fn is_roman_numeral(text: &str) -> bool {
    text.chars().all(|c| "IVX".contains(c))
}

/// Returns whether it is a foreign acronym with a native ending, such as `HTCом`.
fn is_inflected_acronym(run: &[char]) -> bool {
    let capitals = run.iter().take_while(|c| c.is_ascii_uppercase()).count();
    let is_ending = |&c: &char| c.is_lowercase() && !is_of(c, Script::Latin);
    (2..run.len()).contains(&capitals)
        && run[capitals - 1] != 'I'
        && run[capitals..].iter().all(is_ending)
}
