//! A sentence in another script.

use crate::sentence::comment_value;
use crate::{Column, RowKind, Sentence};

impl Sentence {
    /// Returns a copy with forms and lemmas respelled, and `# text` made again from the tokens so
    /// that the two still match. `spell` must not empty a cell, or add a tab or line break.
    pub fn respelled(&self, spell: impl Fn(&str) -> String) -> Self {
        let spell = |cell: &str| {
            if cell == "_" {
                cell.to_owned()
            } else {
                spell(cell)
            }
        };
        let mut text = String::from("# text = ");
        for token in self.tokens() {
            text += &spell(token.get(Column::Form));
            if !token
                .get(Column::Misc)
                .split('|')
                .any(|item| item == "SpaceAfter=No")
            {
                text.push(' ');
            }
        }
        let text = format!("{}\n", text.trim_end());
        let comments = self.comments().split_inclusive('\n');
        let is_text = |line| comment_value(line, "text").is_some();
        let comments: String = comments
            .map(|line| if is_text(line) { &text } else { line })
            .collect();
        self.rewritten(&comments, |_, cells| {
            for column in [Column::Form, Column::Lemma] {
                cells[column as usize] = spell(&cells[column as usize]).into();
            }
        })
    }

    /// Returns a copy with the spelling of each word and multiword token as `Translit=` in MISC. A
    /// value that is there already may be a person's work, and stays.
    pub fn with_translit(&self, spell: impl Fn(&str) -> String) -> Self {
        self.rewritten(self.comments(), |kind, cells| {
            let misc = &cells[Column::Misc as usize];
            let mut items = Vec::from_iter(misc.split('|').filter(|&item| item != "_"));
            if kind == RowKind::EmptyNode || items.iter().any(|item| item.starts_with("Translit="))
            {
                return;
            }
            // A bar would end the attribute. UD writes it as \p in SpacesAfter.
            let latin = spell(&cells[Column::Form as usize]).replace('|', "\\p");
            let attribute = format!("Translit={latin}");
            items.push(&attribute);
            cells[Column::Misc as usize] = items.join("|").into();
        })
    }
}
