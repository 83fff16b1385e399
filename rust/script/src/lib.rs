//! Normalisation and romanisation of text in any script.

mod fallback;
mod normalize;

pub use normalize::normalize;

pub fn romanize(text: &str) -> String {
    let mut latin = String::new();
    normalize(text)
        .chars()
        .for_each(|c| fallback::push_latin(c, &mut latin));
    if latin.is_empty() {
        text.to_owned()
    } else {
        latin
    }
}
