//! A game's replicated component and message, with a field of each kind, for the targets that read the network.
//!
//! The core's tests replay the seeds without these types, so a seed that uses them has a name that starts with `bad-`.

use jarvig_core::glam::{DVec3, Quat};
use jarvig_core::{AssetPath, EntityLink, GameComponent, GameMessage, GameValue};

#[derive(Clone, Default, PartialEq, GameValue)]
enum Metal {
    #[default]
    Copper,
    Gold,
}

#[derive(Clone, Default, PartialEq, GameValue)]
struct Item {
    metal: Metal,
    #[jarvig(max = 9)]
    count: u8,
    owner: EntityLink,
    sound: AssetPath,
    place: Option<DVec3>,
    is_lit: bool,
}

#[derive(Clone, Default, PartialEq, GameComponent)]
#[jarvig(replicated)]
struct Chest {
    #[jarvig(precision = 0.1, min = 0, max = 100)]
    health: f32,
    #[jarvig(precision = 0.001)]
    lid: Quat,
    items: Vec<Item>,
}

#[derive(Clone, Default, PartialEq, GameMessage)]
struct Trade {
    text: String,
    price: i64,
    items: Vec<Vec<Item>>,
}
