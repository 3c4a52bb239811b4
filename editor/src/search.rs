//! What a typed query finds.

use jarvig_core::component::ComponentKind;
use jarvig_core::{EntityRef, Scene};

/// The entities whose names contain every word of `query`. A word such as `t:light` matches a component's type, built
/// in or a game's.
pub fn entities<'a>(scene: &'a Scene, query: &str) -> impl Iterator<Item = EntityRef<'a>> + use<'a> {
    let (typed, words): (Vec<String>, Vec<String>) = words_of(query).into_iter().partition(|it| it.starts_with("t:"));
    let types_with = |part: &str| -> Vec<&str> {
        let all = ComponentKind::ALL.iter().map(|kind| kind.name()).chain(scene.game_types());
        all.filter(|name| name.to_lowercase().contains(part)).collect()
    };
    let types: Vec<Vec<&str>> = typed.iter().filter_map(|word| word.strip_prefix("t:")).map(types_with).collect();
    scene.entities().filter(move |entity| {
        let has_types = || types.iter().all(|any| entity.type_names().any(|name| any.contains(&name)));
        has_words(entity.name(), &words) && has_types() && is_listed(scene, *entity)
    })
}

/// A prefab's World Settings is not in its file, and is kept out of sight.
pub fn is_listed(scene: &Scene, entity: EntityRef) -> bool {
    !scene.is_prefab() || entity.uuid() != scene.settings().entity
}

/// The words of a query, in lower case.
pub fn words_of(query: &str) -> Vec<String> {
    query.split_whitespace().map(str::to_lowercase).collect()
}

/// Whether `name` contains all the [words of](words_of) a query.
pub fn has_words(name: &str, words: &[String]) -> bool {
    words.iter().all(|word| contains_word(name, word))
}

/// Whether `name` contains the lower-case `word`, ignoring case. Most names are ASCII, and need no allocation.
fn contains_word(name: &str, word: &str) -> bool {
    debug_assert!(!word.is_empty());
    if !name.is_ascii() {
        return name.to_lowercase().contains(word);
    }
    let matches =
        |part: &[u8]| part.iter().zip(word.as_bytes()).all(|(own, wanted)| own.to_ascii_lowercase() == *wanted);
    name.as_bytes().windows(word.len()).any(matches)
}
