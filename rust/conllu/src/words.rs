//! Words from a sentence's text by Unicode's rules (UAX 29), and a `Sentence` from words.

use std::sync::LazyLock;

use icu_properties::{CodePointSetData, props::DefaultIgnorableCodePoint};
use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};

use crate::annotate::check_cells;
use crate::check::has_only_inner_spaces;
use crate::{Cause, Column, Kind, Sentence};

/// With dictionaries for Chinese, Japanese, Thai, Lao, Khmer and Burmese.
static SEGMENTER: LazyLock<WordSegmenterBorrowed> =
    LazyLock::new(|| WordSegmenter::new_dictionary(Default::default()));

pub(crate) struct Word<'a> {
    pub form: &'a str,
    pub space_after: bool,
    pub line: usize,
}

/// A sentence of exactly these words, with spaces between them.
pub fn from_words(forms: &[&str], sent_id: &str) -> Result<Sentence, Cause> {
    if forms.is_empty() {
        return Err(Cause::EmptyList);
    }
    if sent_id.is_empty() || sent_id.contains(char::is_whitespace) {
        return Err(Cause::SentId(sent_id.to_owned()));
    }
    check_cells(Column::Form, forms)?;
    if let Some(&form) = forms.iter().find(|form| !has_only_inner_spaces(form)) {
        let (column, value) = (Column::Form.name(), form.to_owned());
        return Err(Cause::Space { column, value });
    }
    let words = forms.iter().map(|&form| Word {
        form,
        space_after: true,
        line: 1,
    });
    Ok(unannotated(&words.collect::<Vec<_>>(), sent_id, false))
}

pub(crate) fn unannotated(words: &[Word], sent_id: &str, starts_paragraph: bool) -> Sentence {
    let newpar = if starts_paragraph { "# newpar\n" } else { "" };
    let mut comments = format!("{newpar}# sent_id = {sent_id}\n# text = ");
    for word in words {
        comments.extend([word.form, if word.space_after { " " } else { "" }]);
    }
    comments.truncate(comments.trim_end_matches(' ').len());
    comments.push('\n');
    let mut sentence = Sentence::begin(comments, words[0].line);
    for (id, word) in (1usize..).zip(words) {
        let id = id.to_string();
        let misc = if word.space_after {
            "_"
        } else {
            "SpaceAfter=No"
        };
        let cells = [&id, word.form, "_", "_", "_", "_", "_", "_", "_", misc];
        sentence.push_row(Kind::Word, word.line, &cells);
    }
    sentence.end()
}

/// The words of text without white space. Invisible characters never make a word of their own.
pub(crate) fn split_words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut start = 0;
    let is_visible = |text: &str| !text.chars().all(is_invisible);
    for end in SEGMENTER.segment_str(text) {
        let (word, rest) = (&text[start..end], &text[end..]);
        // Ellipses, dashes and the Ethiopic full stop are often typed as a repeated mark.
        let mark_repeats = ['.', '-', '፡']
            .iter()
            .any(|&c| word.ends_with(c) && rest.starts_with(c));
        if is_visible(word) && !mark_repeats && (rest.is_empty() || is_visible(rest)) {
            words.push(word);
            start = end;
        }
    }
    words
}

pub(crate) fn is_invisible(c: char) -> bool {
    !c.is_ascii() && CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
}
