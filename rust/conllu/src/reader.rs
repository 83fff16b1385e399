//! A stream of sentences from CoNLL-U or plain text.

use std::sync::Arc;

use treeling_segment::Segmenter;

use crate::detect::{is_mostly_conllu, looks_like_conllu};
use crate::parse::Block;
use crate::repair::{is_blank, is_comment};
use crate::sentence::comment_value;
use crate::source::MAX_SENTENCE_BYTES;
use crate::text::TextReader;
use crate::tokenised::TokenReader;
use crate::{Cause, Error, Problem, Sentence, Source};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    /// CoNLL-U if the beginning looks at all like it, otherwise `Text`.
    Auto,
    /// `Auto` for a corpus, whose lines seldom break a sentence.
    Bulk,
    Conllu,
    /// Running text, with blank lines between paragraphs.
    Text,
    /// A sentence a line.
    Lines,
    /// A sentence a line, with spaces between its words.
    Words,
    /// A word a line, with blank lines between sentences.
    Vertical,
}

/// After a malformed sentence it goes on with the next. After bytes that are not text it ends.
pub struct Reader {
    source: Source,
    state: State,
}

enum State {
    Conllu(ConlluReader),
    Text(TextReader),
    Tokens(TokenReader),
}

impl Reader {
    /// With `lenient`, ranges of one word, such as `7-7`, are dropped instead of refused.
    pub fn new(mut source: Source, format: Format, lenient: bool) -> Result<Self, Error> {
        let beginning = source.peek()?;
        let is_conllu = match format {
            Format::Auto => looks_like_conllu(beginning),
            Format::Bulk => is_mostly_conllu(beginning),
            format => format == Format::Conllu,
        };
        let state = if is_conllu {
            State::Conllu(ConlluReader {
                lenient,
                ..Default::default()
            })
        } else if matches!(format, Format::Words | Format::Vertical) {
            State::Tokens(TokenReader::new(format == Format::Vertical))
        } else {
            State::Text(TextReader::new(format, beginning))
        };
        Ok(Self { source, state })
    }

    /// Cut plain text as this segmenter does, not by Unicode's rules alone.
    pub fn segment_with(&mut self, segmenter: Arc<Segmenter>) {
        if let State::Text(reader) = &mut self.state {
            reader.segmenter = segmenter;
        }
    }

    pub fn is_conllu(&self) -> bool {
        matches!(self.state, State::Conllu(_))
    }

    /// Instead of sentences, the next megabyte or so of the text itself, with LF to end lines.
    /// It is empty at the end.
    pub fn read_text(&mut self) -> Result<String, Error> {
        const BYTES: usize = 1 << 20;
        let mut text = String::new();
        while text.len() < BYTES
            && let Some((_, line, is_whole)) = self.source.next_line(BYTES)?
        {
            text.extend([line, if is_whole { "\n" } else { "" }]);
        }
        Ok(text)
    }

    /// What the user should know of `sentence`, the one just read, though it can be used.
    pub fn warning(&self, sentence: &Sentence) -> Option<Problem> {
        match &self.state {
            State::Conllu(_) => Some(Cause::NotNfc.at(sentence.line_not_nfc()?, None)),
            State::Text(reader) => reader.warning.clone(),
            State::Tokens(reader) => reader.warning.clone(),
        }
    }
}

impl Iterator for Reader {
    type Item = Result<Sentence, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        match &mut self.state {
            State::Conllu(reader) => reader.next(&mut self.source),
            State::Text(reader) => reader.next(&mut self.source),
            State::Tokens(reader) => reader.next(&mut self.source),
        }
        .transpose()
    }
}

#[derive(Default)]
struct ConlluReader {
    lenient: bool,
    block: Block,
    /// The block's rows so far.
    rows: usize,
    /// Comments after the block's rows: the next sentence's, if the blank line is missing.
    comments: Block,
}

impl ConlluReader {
    fn next(&mut self, source: &mut Source) -> Result<Option<Sentence>, Error> {
        let mut after_blank = false;
        loop {
            let next = source.next_line(MAX_SENTENCE_BYTES);
            let Some((number, line, _)) = next.inspect_err(|_| self.abandon())? else {
                self.absorb_comments();
                return (!self.block.ends.is_empty())
                    .then(|| self.finish())
                    .transpose();
            };
            if self.block.text.len() + self.comments.text.len() + line.len() > MAX_SENTENCE_BYTES {
                self.abandon();
                source.close();
                return Err(Cause::TooLarge(MAX_SENTENCE_BYTES >> 20)
                    .at(number, None)
                    .into());
            }
            let line = line.trim_start_matches('\u{FEFF}'); // files joined by `cat`
            if is_comment(line) {
                if self.rows > 0 || after_blank && self.is_named() {
                    self.comments.push(number, line);
                    if self.rows == 0 {
                        return self.finish().map(Some); // refused, as it has no words
                    }
                } else {
                    self.block.push(number, line);
                }
                after_blank = false;
            } else if is_blank(line) {
                if self.rows > 0 {
                    self.block.is_padded = line.contains('\t');
                    self.absorb_comments();
                    return self.finish().map(Some);
                }
                after_blank = true;
            } else {
                let finished = self.starts_next_sentence(line).then(|| self.finish());
                self.absorb_comments();
                self.block.push(number, line);
                self.rows += 1;
                if let Some(sentence) = finished {
                    return sentence.map(Some);
                }
            }
        }
    }

    /// Whether only the blank line before `row` is missing. Where sentences have names, a bare
    /// return to 1 is more likely a wrong ID.
    fn starts_next_sentence(&self, row: &str) -> bool {
        let row = row.trim_start_matches('"');
        let is_first = matches!(
            row.as_bytes(),
            [b'1', b'\t' | b'-' | b'"', ..] | [b'0', b'.', b'1', b'\t', ..]
        );
        let has_second_word = || self.block.text.contains("\n2\t") && !self.is_named();
        is_first && self.rows > 0 && (!self.comments.ends.is_empty() || has_second_word())
    }

    fn is_named(&self) -> bool {
        ["sent_id", "text"]
            .iter()
            .any(|key| comment_value(&self.block.text, key).is_some())
    }

    /// Held comments that start no sentence stay in this one, where parsing refuses them.
    fn absorb_comments(&mut self) {
        for (number, line) in self.comments.lines() {
            self.block.push(number, line);
        }
        self.comments.clear();
    }

    fn finish(&mut self) -> Result<Sentence, Error> {
        let sentence = self.block.parse(self.lenient);
        self.block.clear();
        self.rows = 0;
        self.absorb_comments();
        Ok(sentence?)
    }

    fn abandon(&mut self) {
        self.block.clear();
        self.comments.clear();
        self.rows = 0;
    }
}
