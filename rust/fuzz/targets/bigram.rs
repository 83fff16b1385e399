//! Any content of a table's file is refused, or gives numbers and trees. NumPy reads the archive.
#![no_main]

use treeling_bigram::{Corpus, Error, Side, Table, Vocabulary, parse};
use treeling_threads::Watch;

/// Each word with its count, the smoothing, and each pair with its count.
type Content = (Vec<(String, f64)>, f64, Vec<([u8; 2], f64)>);

fn load((words, smoothing, pairs): Content) -> Result<Table, Error> {
    let (words, mut tokens): (Vec<_>, Vec<_>) = words.into_iter().unzip();
    tokens.push(0.0);
    let mut table = Table::new(Vocabulary::from_words(words), tokens, smoothing)?;
    let (pairs, counts): (Vec<_>, _) = pairs.iter().map(|(p, n)| (p.map(u32::from), *n)).unzip();
    table.restore(&pairs, counts)?;
    Ok(table)
}

libfuzzer_sys::fuzz_target!(|content: Content| {
    let Ok(table) = load(content) else { return };
    let words = Vec::from_iter(table.vocabulary.words().take(4).chain(["unknown"]));
    for (head, dependent) in words.iter().zip(words.iter().rev()) {
        let chance = table.probability(Some((head, Side::Left)), Some(dependent));
        assert!((0.0..=1.001).contains(&chance), "{chance}");
    }
    let mut corpus = Corpus::default();
    let numbers = words.iter().map(|word| table.vocabulary.get(word));
    corpus
        .push(Vec::from_iter(numbers).into_iter(), None, None)
        .unwrap();
    if let Ok(trees) = parse(&table, corpus, &Watch::default()) {
        assert_eq!(trees[0].iter().filter(|&&head| head == 0).count(), 1);
    }
});
