//! A designer's words for the types of fields, and the names that typed words become in a file.

use jarvig_core::internal::game_types::{Container, Leaf};

/// The group of a type whose name was typed without one.
const DEFAULT_GROUP: &str = "design";

/// The types that the dialog offers. A file may have the others too.
pub const LEAVES: [(Leaf, &str); 15] = [
    (Leaf::F32, "Number"),
    (Leaf::I32, "Whole Number"),
    (Leaf::Flag, "On or Off"),
    (Leaf::Text, "Text"),
    (Leaf::Choice, "Choice"),
    (Leaf::Entity, "Entity"),
    (Leaf::Asset, "File"),
    (Leaf::Rgb, "Colour"),
    (Leaf::Rgba, "Colour with Alpha"),
    (Leaf::Vec2, "2D Vector"),
    (Leaf::Vec3, "3D Vector"),
    (Leaf::Rotation, "Rotation"),
    (Leaf::Struct, "Group of Fields"),
    (Leaf::F64, "Precise Number"),
    (Leaf::I64, "Large Whole Number"),
];

pub const CONTAINERS: [&[Container]; 3] = [&[], &[Container::Option], &[Container::List]];

pub fn leaf_name(leaf: Leaf) -> String {
    match (LEAVES.iter().find(|&&(offered, _)| offered == leaf), leaf.length()) {
        (Some((_, name)), _) => (*name).to_owned(),
        (None, Some(length)) => format!("{}{length}D Vector", if leaf.is_double() { "Precise " } else { "" }),
        (None, None) => format!("Whole Number ({})", format!("{leaf:?}").to_lowercase()),
    }
}

pub fn containers_name(containers: &[Container]) -> String {
    let words = containers.iter().map(|&container| if container == Container::List { "List" } else { "Optional" });
    if containers.is_empty() { "Single".to_owned() } else { words.collect::<Vec<_>>().join(" ") }
}

/// "Kill zone" becomes `design.KillZone`. What is before a dot is kept as the group.
pub fn type_name(typed: &str) -> String {
    let (group, name) = typed.rsplit_once('.').unwrap_or((DEFAULT_GROUP, typed));
    let capitalised = name.split_whitespace().flat_map(|word| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters)
    });
    format!("{}.{}", group.trim(), capitalised.collect::<String>())
}

/// "Move Speed" becomes `move_speed`. One word that starts in lower case, such as `maxHP`, is meant as it is spelled.
pub fn key(typed: &str) -> String {
    match typed.split_whitespace().collect::<Vec<_>>()[..] {
        [word] if word.starts_with(char::is_lowercase) => word.to_owned(),
        ref words => words.join("_").to_lowercase(),
    }
}

/// The items of a list that was typed with commas.
pub fn items(typed: &str) -> impl Iterator<Item = &str> {
    typed.split(',').map(str::trim).filter(|item| !item.is_empty())
}
