//! The general romanisation, one character at a time, from the `any_ascii` tables.

use icu_properties::props::Script;
use icu_properties::script::ScriptWithExtensions;

/// Returns the general romanisation of a character. Latin letters stay as they are, and so do the
/// digits, marks and signs that Latin text uses.
pub(crate) fn latin_for(c: char) -> impl Iterator<Item = char> {
    let shared = [Script::Latin, Script::Common, Script::Inherited];
    let scripts = ScriptWithExtensions::new().get_script_extensions_val(c);
    let stays = c.is_whitespace() || scripts.iter().any(|script| shared.contains(&script));
    // A space would split the word.
    let ascii = match any_ascii::any_ascii_char(c) {
        _ if stays => "",
        " " => ":",
        ascii => ascii,
    };
    ascii
        .chars()
        .filter(|c| !c.is_whitespace())
        .chain(stays.then_some(c))
}
