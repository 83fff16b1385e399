use std::io::{self, Read};

use treeling_conllu::{Cause, Error, Format, Reader, Source};

const SENTENCE: &str = "# text = ёж\n1\tёж\t_\t_\t_\t_\t0\troot\t_\t_\n\n";

/// Gives a byte at a time, as a slow pipe may.
struct Trickle(io::Cursor<Vec<u8>>);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(&mut buffer[..1])
    }
}

fn read(bytes: Vec<u8>) -> Vec<Result<String, (usize, Cause)>> {
    let source = Source::from_bytes(Trickle(io::Cursor::new(bytes)));
    let outcome = |item: Result<treeling_conllu::Sentence, _>| match item {
        Ok(sentence) => Ok(sentence.as_str().to_owned()),
        Err(Error::Input(problem)) => Err((problem.line, *problem.cause)),
        Err(Error::Io(error)) => panic!("{error}"),
    };
    Reader::new(source, Format::Auto, false)
        .unwrap()
        .map(outcome)
        .collect()
}

#[test]
fn it_goes_on_after_a_malformed_sentence() {
    let text = format!("1\tcut\n\n{SENTENCE}");
    assert_eq!(
        read(text.into()),
        [Err((1, Cause::Columns(2))), Ok(SENTENCE.to_owned())]
    );
}

#[test]
fn it_ends_at_bytes_that_are_not_text() {
    let bytes = [SENTENCE.as_bytes(), b"# \xff\n", SENTENCE.as_bytes()].concat();
    assert_eq!(
        read(bytes),
        [Ok(SENTENCE.to_owned()), Err((4, Cause::Encoding("UTF-8")))]
    );
}

#[test]
fn cells_are_found_in_rows_of_any_length() {
    for length in 1..200 {
        let text = SENTENCE.replace("ёж", &"x".repeat(length));
        assert_eq!(read(text.clone().into()), [Ok(text)]);
    }
}
