//! A `Sentence` from tokens, and the tokens of a `Sentence`.

use std::borrow::Cow;

use treeling_segment::{Segmenter, Token};

use crate::annotate::check_cells;
use crate::check::has_only_inner_spaces;
use crate::layout::is_space;
use crate::sentence::{NFC, comment_value};
use crate::{Cause, Column, RowKind, Sentence};

pub(crate) struct NewToken<'a> {
    pub form: &'a str,
    /// What stands between it and the next token.
    pub gap: &'a str,
    /// Empty unless it is a multiword token.
    pub words: Vec<String>,
    pub line: usize,
}

impl<'a> NewToken<'a> {
    pub fn spaced(form: &'a str, line: usize) -> Self {
        let (gap, words) = (" ", Vec::new());
        Self {
            form,
            gap,
            words,
            line,
        }
    }
}

/// Returns a sentence of exactly these words, with spaces between them.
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
    let tokens = Vec::from_iter(forms.iter().map(|form| NewToken::spaced(form, 1)));
    Ok(unannotated(&tokens, sent_id, false))
}

/// Returns the `sent_id` of a text's `number`th sentence. A hash of its tokens (32-bit FNV-1a)
/// keeps it unique when the parses of several texts are joined.
pub(crate) fn joinable_id(number: usize, tokens: &[NewToken]) -> String {
    let bytes = tokens.iter().flat_map(|token| token.form.bytes());
    let hash = bytes.fold(0x811c_9dc5_u32, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    });
    format!("{number}-{hash:08x}")
}

pub(crate) fn unannotated(tokens: &[NewToken], sent_id: &str, starts_paragraph: bool) -> Sentence {
    let newpar = if starts_paragraph { "# newpar\n" } else { "" };
    let mut comments = format!("{newpar}# sent_id = {sent_id}\n# text = ");
    for token in tokens {
        comments.extend([token.form, if token.gap.is_empty() { "" } else { " " }]);
    }
    comments.truncate(comments.trim_end_matches(' ').len());
    comments.push('\n');
    let mut sentence = Sentence::begin(comments, tokens[0].line);
    for token in tokens {
        let (first, n_words) = (sentence.n_words + 1, token.words.len());
        let mut push = |kind, id: String, form: &str, misc: &str| {
            let cells = [&id, form, "_", "_", "_", "_", "_", "_", "_", misc];
            sentence.push_row(kind, token.line, &cells);
        };
        let misc = spacing(token.gap);
        if n_words == 0 {
            push(RowKind::Word, first.to_string(), token.form, &misc);
            continue;
        }
        let (words, id) = (n_words as u32, format!("{first}-{}", first + n_words - 1));
        push(RowKind::Range { words }, id, token.form, &misc);
        for (id, word) in (first..).zip(&token.words) {
            push(RowKind::Word, id.to_string(), word, "_");
        }
    }
    sentence.end()
}

/// Returns MISC for the white space after a token, as UDPipe writes it and as far as UD's validator
/// allows.
fn spacing(gap: &str) -> Cow<'static, str> {
    match gap {
        " " => return "_".into(),
        "" => return "SpaceAfter=No".into(),
        _ => {}
    }
    let mut misc = String::from("SpacesAfter=");
    for c in gap.chars() {
        // UDPipe does not read UD's `\uXXXX`, so it is only for what cannot stand in a file: a
        // character that some programs end a line at, and the second of two literal spaces.
        let breaks_line = c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
        let is_repeated = c.is_whitespace() && misc.ends_with(char::is_whitespace);
        match c {
            ' ' => misc += r"\s",
            '\t' => misc += r"\t",
            _ if breaks_line || is_repeated => misc += &format!(r"\u{:04X}", c as u32),
            _ => misc.push(c),
        }
    }
    if misc.ends_with(char::is_whitespace) {
        // A cell may not end in white space. To UDPipe, this attribute changes nothing.
        misc += "|SpacesBefore=";
    }
    misc.into()
}

/// Returns a segmenter that splits text as these sentences are split, by correcting `rules`.
pub fn learn_segmenter<'a>(
    sentences: impl IntoIterator<Item = &'a Sentence>,
    rules: &Segmenter,
) -> Segmenter {
    rules.learn(&Vec::from_iter(sentences.into_iter().map(tokens_of)))
}

/// Returns the sentence's tokens. `# text` says where the spaces are if it spells the tokens;
/// otherwise `SpaceAfter` does.
fn tokens_of(sentence: &Sentence) -> Vec<Token> {
    let as_read = |text: &str| {
        let parts = Vec::from_iter(text.split(is_space).filter(|part| !part.is_empty()));
        NFC.normalize(&parts.join(" ")).into_owned()
    };
    let mut words = sentence.words().map(|word| as_read(word.get(Column::Form)));
    let tokens = sentence.tokens().map(|row| {
        let own = Vec::from_iter(words.by_ref().take(row.n_words()));
        let mut misc = row.get(Column::Misc).split('|');
        Token {
            form: as_read(row.get(Column::Form)),
            space_after: !misc.any(|item| item == "SpaceAfter=No"),
            words: if own.len() > 1 { own } else { Vec::new() },
        }
    });
    let mut tokens = Vec::from_iter(tokens.filter(|token| !token.form.is_empty()));
    let text = as_read(comment_value(sentence.comments(), "text").unwrap_or(""));
    let mut rest = text.as_str();
    let spaces = tokens.iter().map(|token| {
        rest = rest.trim_start().strip_prefix(&token.form)?;
        Some(rest.starts_with(' ') || rest.is_empty() && token.space_after)
    });
    let spaces: Option<Vec<_>> = spaces.collect();
    for (token, space_after) in tokens.iter_mut().zip(spaces.unwrap_or_default()) {
        token.space_after = space_after;
    }
    tokens
}
