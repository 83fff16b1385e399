//! Sentences from text whose words are given.

use crate::layout::{is_space, writable};
use crate::markup::{is_sentence_boundary, is_sentence_tag, lone_tag, unescaped};
use crate::source::MAX_SENTENCE_BYTES;
use crate::words::{NewToken, joinable_id, unannotated};
use crate::{Cause, Error, Problem, Sentence, Source};

/// The state of reading sentences from text that is already tokenized.
#[derive(Default)]
pub(crate) struct TokenReader {
    /// A word a line. Otherwise a sentence a line, where a no-break space is one inside a word.
    is_vertical: bool,
    /// Tags, and not blank lines, then end the sentences of a vertical file.
    pub has_tags: bool,
    starts_paragraph: bool,
    sentences: usize,
    pub warning: Option<Problem>,
}

struct Word {
    form: String,
    line: usize,
    has_space_after: bool,
}

impl TokenReader {
    pub fn horizontal() -> Self {
        Self {
            starts_paragraph: true,
            ..Self::default()
        }
    }

    pub fn vertical(has_tags: bool) -> Self {
        Self {
            is_vertical: true,
            has_tags,
            ..Self::horizontal()
        }
    }

    pub fn next(&mut self, source: &mut Source) -> Result<Option<Sentence>, Error> {
        let mut words = Vec::<Word>::new();
        let (mut bytes, mut ends_paragraph) = (0, false);
        while let Some((number, line, _)) = source.next_line(MAX_SENTENCE_BYTES)? {
            bytes += line.len();
            if bytes > MAX_SENTENCE_BYTES {
                source.close();
                return Err(Cause::TooLarge(MAX_SENTENCE_BYTES >> 20)
                    .at(number, None)
                    .into());
            }
            let line = writable(line, number, &mut self.warning);
            let is_boundary = if let Some(tag) = lone_tag(&line).filter(|_| self.has_tags) {
                if let ("g", Some(word)) = (tag, words.last_mut()) {
                    word.has_space_after = false; // Sketch Engine's "glue"
                }
                ends_paragraph |= is_sentence_boundary(tag) && !is_sentence_tag(tag);
                is_sentence_boundary(tag)
            } else {
                let forms = self.forms(&line);
                let is_blank = forms.is_empty();
                let word = |form| Word {
                    form,
                    line: number,
                    has_space_after: true,
                };
                words.extend(forms.into_iter().map(word));
                ends_paragraph |= is_blank && !self.is_vertical;
                !self.is_vertical || is_blank && !self.has_tags
            };
            if words.is_empty() {
                self.starts_paragraph |= std::mem::take(&mut ends_paragraph);
            } else if is_boundary {
                break;
            }
        }
        let tokens = Vec::from_iter(words.iter().map(|word| NewToken {
            gap: if word.has_space_after { " " } else { "" },
            ..NewToken::spaced(&word.form, word.line)
        }));
        self.sentences += 1;
        let sent_id = joinable_id(self.sentences, &tokens);
        let starts_paragraph = std::mem::replace(&mut self.starts_paragraph, ends_paragraph);
        Ok((!tokens.is_empty()).then(|| unannotated(&tokens, &sent_id, starts_paragraph)))
    }

    fn forms(&self, line: &str) -> Vec<String> {
        // Text copied from a web page may have no other spaces.
        let is_pasted = !line.trim().contains([' ', '\t']) && line.split(is_space).count() > 2;
        let cells: Vec<_> = match self.is_vertical {
            true => line.split('\t').take(1).collect(), // other columns may follow
            false if is_pasted => line.split(is_space).collect(),
            false => line.split([' ', '\t']).collect(),
        };
        let form = |cell: &str| {
            let parts = Vec::from_iter(cell.split(is_space).filter(|part| !part.is_empty()));
            let form = parts.join(" ");
            if self.has_tags {
                unescaped(&form)
            } else {
                form
            }
        };
        cells
            .into_iter()
            .map(form)
            .filter(|form| !form.is_empty())
            .collect()
    }
}
