//! A stream of sentences from CoNLL-U or plain text.

use std::sync::Arc;

use treeling_segment::Segmenter;

use crate::detect::{Content, content_of};
use crate::markup::{Markup, lone_tag};
use crate::source::MAX_SENTENCE_BYTES;
use crate::text::TextReader;
use crate::tokenised::TokenReader;
use crate::treebank::ConlluReader;
use crate::{Cause, Error, Problem, Sentence, Source};

/// The format in which an input is read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    /// What the beginning looks like. Formats that are known but not read are refused.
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

/// An iterator over the sentences of an input. After a malformed sentence it goes on with the next.
/// After bytes that are not text it ends.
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
    /// Returns a reader of `source`. With `lenient`, ranges of one word, such as `7-7`, are dropped
    /// instead of refused.
    pub fn new(mut source: Source, format: Format, lenient: bool) -> Result<Self, Error> {
        let beginning = source.peek()?;
        let state = match content_of(beginning, format).map_err(|cause| cause.at(1, None))? {
            Content::Conllu => State::Conllu(ConlluReader::new(lenient)),
            Content::Prose(markup) => State::Text(TextReader::new(format, markup)),
            Content::Words => State::Tokens(TokenReader::horizontal()),
            Content::Vertical { has_tags } => State::Tokens(TokenReader::vertical(has_tags)),
        };
        Ok(Self { source, state })
    }

    /// Makes it split plain text as this segmenter does, not by Unicode's rules alone.
    pub fn segment_with(&mut self, segmenter: Arc<Segmenter>) {
        if let State::Text(reader) = &mut self.state {
            reader.segmenter = segmenter;
        }
    }

    pub fn is_conllu(&self) -> bool {
        matches!(self.state, State::Conllu(_))
    }

    pub fn is_json_lines(&self) -> bool {
        matches!(&self.state, State::Text(reader) if reader.markup == Markup::JsonLines)
    }

    /// Returns whether a line of this input is a tag that gives structure, and no text.
    pub fn is_tag(&self, line: &str) -> bool {
        match &self.state {
            State::Conllu(_) => false,
            State::Text(reader) => {
                reader.markup == Markup::Documents && lone_tag(line) == Some("doc")
            }
            State::Tokens(reader) => reader.has_tags && lone_tag(line).is_some(),
        }
    }

    /// Returns the next megabyte or so of the text itself, with LF to end lines. It is empty at the
    /// end.
    pub fn read_text(&mut self) -> Result<String, Error> {
        const BYTES: usize = 1 << 20;
        let limit = if self.is_json_lines() {
            MAX_SENTENCE_BYTES
        } else {
            BYTES
        };
        let mut text = String::new();
        while text.len() < BYTES
            && let Some((_, line, is_whole)) = self.source.next_line(limit)?
        {
            text.extend([line, if is_whole { "\n" } else { "" }]);
        }
        Ok(text)
    }

    /// Returns what the user should know of `sentence`, the one just read, though it can be used.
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
