//! Any bytes, in every format, are refused or become CoNLL-U that reads back as it was written.
#![no_main]

use std::io::Cursor;
use std::sync::Arc;

use treeling_conllu::{
    Format, Labels, Reader, Sentence, Source, learn_segmenter, training_problems,
};

fn read(bytes: &[u8], format: Format, taught_by: &[Sentence]) -> Vec<Sentence> {
    let source = Source::from_bytes(Cursor::new(bytes.to_vec())).lossy(format == Format::Bulk);
    let Ok(mut reader) = Reader::new(source, format, bytes.len().is_multiple_of(2)) else {
        return Vec::new();
    };
    reader.segment_with(Arc::new(learn_segmenter(taught_by, &Default::default())));
    let sentences = Vec::from_iter(reader.flatten());
    for sentence in &sentences {
        let source = Source::from_text(sentence.as_str().to_owned());
        let again = Reader::new(source, Format::Conllu, false).unwrap();
        let again = Vec::from_iter(again.map(|each| each.unwrap().as_str().to_owned()));
        assert_eq!(again, [sentence.as_str()], "read as {format:?}");
        sentence.in_columns(&sentence.needed_columns());
    }
    sentences
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let treebank = read(bytes, Format::Conllu, &[]);
    if bytes.len().is_multiple_of(64) {
        // Astride two of the reader's chunks.
        let padded = [&[b'\n'; (1 << 16) - 31], bytes].concat();
        read(&padded, Format::Conllu, &[]);
        read(&padded, Format::Text, &[]);
    }
    for format in [
        Format::Auto,
        Format::Bulk,
        Format::Lines,
        Format::Words,
        Format::Vertical,
    ] {
        read(bytes, format, &[]);
    }
    read(bytes, Format::Text, &treebank);
    treebank
        .iter()
        .for_each(|sentence| drop(training_problems(sentence, Labels::Ud)));
    let side = Vec::from_iter(&treebank);
    let _ = treeling_scorer::score(&side, &side, Default::default());
});
