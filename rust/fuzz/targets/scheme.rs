//! Any table is refused, or romanises without losing, splitting or merging a word.
#![no_main]

use treeling_script::Scheme;

libfuzzer_sys::fuzz_target!(|table: &str| {
    if let Ok(scheme) = Scheme::parse(table) {
        for word in table.split_whitespace().take(50) {
            let latin = scheme.romanize(word);
            assert_eq!(
                latin.split_whitespace().count(),
                1,
                "{word:?} became {latin:?}"
            );
        }
    }
});
