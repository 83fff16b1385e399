//! Bytes to text, a chunk at a time, with line numbers.

use std::io::Read;

use encoding_rs::{Decoder, DecoderResult, UTF_8};

use crate::{Cause, Error};

const CHUNK_BYTES: usize = 1 << 16;
pub(crate) const MAX_SENTENCE_BYTES: usize = 16 << 20;

/// Text in UTF-8, or in UTF-16 with a byte-order mark. Lines end in LF, CRLF or CR.
pub struct Source {
    /// `None` once nothing more will be decoded.
    input: Option<(Box<dyn Read + Send + Sync>, Decoder)>,
    bytes: Vec<u8>,
    text: String,
    consumed: usize,
    lines_read: usize,
    /// Why decoding stopped. It waits until the text before it is read, to name the right line.
    fault: Option<Cause>,
    is_lossy: bool,
}

impl Source {
    pub fn from_bytes(input: impl Read + Send + Sync + 'static) -> Self {
        Self {
            input: Some((Box::new(input), UTF_8.new_decoder())),
            ..Self::from_text(String::new())
        }
    }

    pub fn from_text(text: String) -> Self {
        Self {
            input: None,
            bytes: Vec::new(),
            text,
            consumed: 0,
            lines_read: 0,
            fault: None,
            is_lossy: false,
        }
    }

    /// Sets whether decoding is lossy. Bytes that are not text, NUL included, then read as U+FFFD
    /// instead of ending the input.
    pub fn lossy(self, is_lossy: bool) -> Self {
        Self { is_lossy, ..self }
    }

    /// Returns the beginning of the text, which is still there to be read afterwards.
    pub(crate) fn peek(&mut self) -> Result<&str, Error> {
        self.decode_chunk()?;
        Ok(&self.text)
    }

    /// Returns what [`Self::peek`] returned, if nothing has been read since.
    pub(crate) fn peeked(&self) -> &str {
        &self.text
    }

    /// Returns the number and text of the next line. Its flag is false if the line goes on, which
    /// happens only after `limit` bytes, and between words where possible.
    pub(crate) fn next_line(&mut self, limit: usize) -> Result<Option<(usize, &str, bool)>, Error> {
        let number = self.lines_read + 1;
        let (mut searched, mut is_whole) = (0, true);
        let (length, ending) = loop {
            let rest = &self.text.as_bytes()[self.consumed..];
            match memchr::memchr2(b'\n', b'\r', &rest[searched..]).map(|at| searched + at) {
                Some(at) if rest[at] == b'\n' => break (at, 1),
                Some(at) if rest.get(at + 1) == Some(&b'\n') => break (at, 2),
                Some(at) if at + 1 < rest.len() || self.input.is_none() => break (at, 1),
                Some(at) => searched = at, // the LF of a CRLF may be in the next chunk
                None if rest.len() > limit => {
                    is_whole = false;
                    let last_word = memchr::memrchr(b' ', &rest[limit..]);
                    break (last_word.map_or(rest.len(), |at| limit + at + 1), 0);
                }
                None if self.input.is_some() => searched = rest.len(),
                None => match self.fault.take() {
                    Some(cause) => {
                        self.consumed = self.text.len();
                        return Err(cause.at(number, None).into());
                    }
                    None if rest.is_empty() => return Ok(None),
                    None => break (rest.len(), 0),
                },
            }
            self.decode_chunk()?;
        };
        let start = self.consumed;
        self.consumed += length + ending;
        self.lines_read += usize::from(is_whole);
        Ok(Some((number, &self.text[start..start + length], is_whole)))
    }

    /// Gives up on the rest of the input.
    pub(crate) fn close(&mut self) {
        *self = Self::from_text(String::new());
    }

    fn decode_chunk(&mut self) -> Result<(), Error> {
        let Some((input, decoder)) = &mut self.input else {
            return Ok(());
        };
        let is_first = self.bytes.is_empty();
        self.bytes.clear();
        self.bytes.reserve(CHUNK_BYTES);
        let length = input
            .take(CHUNK_BYTES as u64)
            .read_to_end(&mut self.bytes)?;
        let is_last = length < CHUNK_BYTES;
        self.text.drain(..std::mem::take(&mut self.consumed));
        let room = decoder.max_utf8_buffer_length(length);
        self.text.reserve(room.expect("a chunk is small"));
        if self.is_lossy {
            let start = self.text.len();
            let _ = decoder.decode_to_string(&self.bytes, &mut self.text, is_last);
            if self.text[start..].contains('\0') {
                let decoded = self.text.split_off(start);
                self.text += &decoded.replace('\0', "\u{FFFD}");
            }
        } else {
            let (result, _) =
                decoder.decode_to_string_without_replacement(&self.bytes, &mut self.text, is_last);
            if is_first && is_binary(&self.text) {
                self.text.clear();
                self.fault = Some(Cause::Binary);
            } else if result != DecoderResult::InputEmpty {
                self.fault = Some(Cause::Encoding(decoder.encoding().name()));
            }
        }
        if is_last || self.fault.is_some() {
            self.input = None;
        }
        Ok(())
    }
}

/// Returns whether the text comes from a binary file. NUL is valid UTF-8, so the decoder lets such
/// files through. A stray one is no reason to stop.
fn is_binary(text: &str) -> bool {
    memchr::memchr_iter(0, text.as_bytes()).count() > 2 + text.len() / 100
}
