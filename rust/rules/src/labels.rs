//! What the rules need to know of a tag, a relation and a word's features.

use treeling_conllu::{RELATIONS, UPOS};

/// A universal tag, or a set of them, as bits. No bit is set for a blank or a tag that is not UD's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tag(u64);

/// A universal relation, or a set of them, in the same way.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Relation(u64);

macro_rules! label_set {
    ($name:ident, $labels:expr) => {
        impl $name {
            /// Returns the set of these labels. A misspelt one in a constant does not compile.
            pub(crate) const fn of(names: &[&str]) -> Self {
                Self(bits(names, &$labels))
            }

            pub(crate) const fn all_but(names: &[&str]) -> Self {
                Self(!bits(names, &$labels))
            }

            pub fn parse(name: &str) -> Self {
                let index = $labels.iter().position(|&label| label == name);
                Self(index.map_or(0, |index| 1 << index))
            }

            pub fn is_known(self) -> bool {
                self.0 != 0
            }

            pub(crate) fn is_in(self, set: Self) -> bool {
                self.0 & set.0 != 0
            }
        }
    };
}

label_set!(Tag, UPOS);
label_set!(Relation, RELATIONS);

impl Tag {
    /// Returns whether the tag is known, and is not in the set.
    pub(crate) fn is_outside(self, set: Self) -> bool {
        self.0 & !set.0 != 0
    }
}

impl Relation {
    pub(crate) const ANY: Self = Self(u64::MAX);
}

const fn bits(names: &[&str], labels: &[&str]) -> u64 {
    let [name, others @ ..] = names else {
        return 0;
    };
    let mut index = 0;
    while !labels[index].eq_ignore_ascii_case(name) {
        index += 1;
    }
    1 << index | bits(others, labels)
}

/// A relation with its subtype, of which only `outer` matters to a rule.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Deprel {
    pub(crate) relation: Relation,
    pub(crate) is_outer: bool,
}

impl Deprel {
    pub fn parse(label: &str) -> Self {
        let (relation, subtype) = label.split_once(':').unwrap_or((label, ""));
        Self {
            relation: Relation::parse(relation),
            is_outer: subtype == "outer",
        }
    }

    pub fn is_known(self) -> bool {
        self.relation.is_known()
    }
}

/// The features that a rule asks about.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Features {
    pub(crate) is_filled: bool,
    pub(crate) is_negative: bool,
    pub(crate) is_possessive: bool,
    pub(crate) is_typo: bool,
    /// `ExtPos`: the tag of the whole expression that the word heads.
    pub(crate) external_tag: Tag,
}

impl Features {
    pub fn parse(cell: &str) -> Self {
        let mut features = Self {
            is_filled: cell != "_",
            ..Self::default()
        };
        for feature in cell.split('|') {
            features.is_negative |= feature == "Polarity=Neg";
            features.is_possessive |= feature == "Poss=Yes";
            features.is_typo |= feature == "Typo=Yes";
            if let Some(tag) = feature.strip_prefix("ExtPos=") {
                features.external_tag = Tag::parse(tag);
            }
        }
        features
    }
}
