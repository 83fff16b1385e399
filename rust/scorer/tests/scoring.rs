use treeling_conllu::{Annotation, Sentence, from_words};
use treeling_scorer::{Counts, Scope, ScoreError, score};

fn tree(forms: &[&str], heads: &[usize]) -> Sentence {
    let annotation = Annotation {
        heads: Some(heads.iter().copied().map(Some).collect()),
        ..Default::default()
    };
    from_words(forms, "1")
        .unwrap()
        .annotated(&annotation)
        .unwrap()
}

#[test]
fn a_head_is_right_only_if_it_is_aligned_too() {
    let gold = tree(&["ab", "c", "d", "e"], &[3, 1, 0, 3]);
    let system = tree(&["a", "b", "c", "d", "e"], &[4, 1, 1, 0, 4]);
    let scores = score(&[&gold], &[&system], Scope::default()).unwrap();
    let expected = Counts {
        correct: 2,
        gold: 4,
        system: 5,
        aligned: Some(3),
    };
    assert!(scores.contains(&("UAS", expected)), "{scores:?}");
}

#[test]
fn different_texts_are_refused_where_they_part() {
    let (gold, system) = (tree(&["a", "ж"], &[0, 1]), tree(&["a"], &[0]));
    let error = score(&[&gold], &[&system], Scope::default()).unwrap_err();
    assert_eq!(error, ScoreError::Text([Some((1, "ж".to_owned())), None]));
}
