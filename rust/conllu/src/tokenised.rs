//! Sentences from text whose words are given.

use crate::layout::{is_space, writable};
use crate::source::MAX_SENTENCE_BYTES;
use crate::words::{NewToken, unannotated};
use crate::{Cause, Error, Problem, Sentence, Source};

#[derive(Default)]
pub(crate) struct TokenReader {
    /// A word a line. Otherwise a sentence a line, where a no-break space is one inside a word.
    is_vertical: bool,
    sentences: usize,
    pub warning: Option<Problem>,
}

impl TokenReader {
    pub fn new(is_vertical: bool) -> Self {
        Self {
            is_vertical,
            ..Self::default()
        }
    }

    pub fn next(&mut self, source: &mut Source) -> Result<Option<Sentence>, Error> {
        let mut words = Vec::new();
        let (mut bytes, mut after_blank) = (0, self.sentences == 0);
        while let Some((number, line, _)) = source.next_line(MAX_SENTENCE_BYTES)? {
            bytes += line.len();
            if bytes > MAX_SENTENCE_BYTES {
                source.close();
                return Err(Cause::TooLarge(MAX_SENTENCE_BYTES >> 20)
                    .at(number, None)
                    .into());
            }
            let line = writable(line, number, &mut self.warning);
            // Text copied from a web page may have no other spaces.
            let is_pasted = !line.trim().contains([' ', '\t']) && line.split(is_space).count() > 2;
            let cells: Vec<_> = match self.is_vertical {
                true => line.split('\t').take(1).collect(), // other columns may follow
                false if is_pasted => line.split(is_space).collect(),
                false => line.split([' ', '\t']).collect(),
            };
            let before = words.len();
            words.extend(cells.into_iter().filter_map(|cell| {
                let parts = Vec::from_iter(cell.split(is_space).filter(|part| !part.is_empty()));
                (!parts.is_empty()).then(|| (parts.join(" "), number))
            }));
            let is_blank = words.len() == before;
            if words.is_empty() {
                after_blank |= !self.is_vertical;
            } else if is_blank || !self.is_vertical {
                break;
            }
        }
        let tokens = Vec::from_iter(words.iter().map(|(form, at)| NewToken::spaced(form, *at)));
        self.sentences += 1;
        let sent_id = self.sentences.to_string();
        Ok((!tokens.is_empty()).then(|| unannotated(&tokens, &sent_id, after_blank)))
    }
}
