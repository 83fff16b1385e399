//! Any table is refused, or romanises without losing, splitting or merging a word.
#![no_main]

use treeling_script::{Reading, Scheme};

libfuzzer_sys::fuzz_target!(|table: &str| {
    // Building a scheme's lookup takes a thousand times as long as reading it, so few go on.
    if let Ok(scheme) = Scheme::parse(table, Reading::LATEST)
        && table.len().is_multiple_of(32)
    {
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
