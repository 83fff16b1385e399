//! The general romanisation, one character at a time, from the `any_ascii` tables.

use icu_properties::props::Script;
use icu_properties::script::ScriptWithExtensions;

/// Latin letters stay as they are, and so do the digits, marks and signs that Latin text uses.
pub(crate) fn push_latin(c: char, latin: &mut String) {
    let shared = [Script::Latin, Script::Common, Script::Inherited];
    let scripts = ScriptWithExtensions::new().get_script_extensions_val(c);
    if scripts.iter().any(|script| shared.contains(&script)) {
        latin.push(c);
    } else {
        latin.extend(any_ascii::any_ascii_char(c).chars().filter(|&c| c != ' '));
    }
}
