//! The journal's lines for a long list of locks or of folders' members, which name only the items that changed.
//!
//! `-ITEM` removes an entity's item, and `12:ITEM` puts one at that index. An item is a UUID, or `UUID:FOLDER`.

use std::fmt::Write;

use foldhash::HashSet;

use crate::format::entity_uuid::EntityUuid;
use crate::level::scene::{EntityList, FolderMember, Listed};

pub trait Item: Listed {
    fn spelled(&self) -> String;
    fn parse(text: &str) -> Option<Self>;
}

impl Item for EntityUuid {
    fn spelled(&self) -> String {
        self.to_string()
    }

    fn parse(text: &str) -> Option<Self> {
        text.parse().ok()
    }
}

impl Item for FolderMember {
    fn spelled(&self) -> String {
        format!("{}:{}", self.entity, self.folder)
    }

    fn parse(text: &str) -> Option<Self> {
        let (entity, folder) = text.split_once(':')?;
        Some(Self { entity: entity.parse().ok()?, folder: folder.parse().ok()? })
    }
}

/// The line that turns `old` into `new`. It is empty if they are equal.
pub fn line<T: Item>(keyword: &str, old: &EntityList<T>, new: &EntityList<T>) -> String {
    if old == new {
        return String::new();
    }
    let mut line = keyword.to_owned();
    let mut rest = old.iter().peekable();
    for (index, item) in new.iter().enumerate() {
        while let Some(gone) = rest.next_if(|next| *next != item && new.get(next.entity()) != Some(next)) {
            let _infallible = write!(line, " -{}", gone.spelled());
        }
        if rest.next_if_eq(&item).is_none() {
            let _infallible = write!(line, " {index}:{}", item.spelled());
        }
    }
    for gone in rest {
        let _infallible = write!(line, " -{}", gone.spelled());
    }
    line + "\n"
}

/// `words` are those of a [`line`] after its keyword. No entity ends up listed twice, even if a step was lost before.
pub fn apply<T: Item>(list: &mut EntityList<T>, words: &str) -> Option<()> {
    let mut named = HashSet::default();
    let mut added: Vec<(usize, T)> = Vec::new();
    for word in words.split(' ') {
        if let Some(gone) = word.strip_prefix('-') {
            named.insert(T::parse(gone)?.entity());
        } else {
            let (index, item) = word.split_once(':')?;
            added.push((index.parse().ok()?, T::parse(item)?));
        }
    }
    named.extend(added.iter().map(|(_, item)| item.entity()));
    let mut kept = list.iter().filter(|item| !named.contains(&item.entity()));
    let mut items = Vec::new();
    for (index, item) in added {
        items.extend(kept.by_ref().take(index.saturating_sub(items.len())));
        items.push(item);
    }
    *list = items.into_iter().chain(kept).collect();
    Some(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn lists() -> impl Strategy<Value = EntityList<FolderMember>> {
        let uuid = |number| format!("{number:08}-0000-4000-8000-000000000000").parse().unwrap();
        let member = move |(number, folder)| FolderMember { entity: uuid(number), folder };
        let items = prop::collection::btree_map(1..12u32, 1..3u32, 0..12).prop_map(Vec::from_iter);
        prop_oneof![items.clone(), items.prop_shuffle()].prop_map(move |items| items.into_iter().map(member).collect())
    }

    proptest! {
        #[test]
        fn a_line_turns_any_list_into_any_other(mut old in lists(), new in lists()) {
            let line = line("members", &old, &new);
            if let Some(words) = line.trim_end().strip_prefix("members ") {
                prop_assert_eq!(apply(&mut old, words), Some(()));
            }
            prop_assert_eq!(old, new);
        }
    }
}
