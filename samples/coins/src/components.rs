//! What designers fill in.

use jarvig_core::{AssetPath, EntityLink, GameComponent};

/// Walks from one entity to the next, and touches each.
#[derive(Clone, PartialEq, GameComponent)]
pub struct Runner {
    /// How fast it walks.
    #[jarvig(unit = "m/s", min = 0, max = 20)]
    pub speed: f64,
    /// The entities that it has yet to visit, in order.
    pub route: Vec<EntityLink>,
    /// The value of the coins that it has collected.
    pub score: u32,
}

impl Default for Runner {
    fn default() -> Self {
        Self { speed: 4.0, route: Vec::new(), score: 0 }
    }
}

/// Adds to the score of the runner that touches it.
#[derive(Clone, PartialEq, GameComponent)]
pub struct Coin {
    /// What it is worth.
    #[jarvig(min = 1, max = 100)]
    pub value: u32,
    /// Whether it is worth double, half of the time.
    pub lucky: bool,
}

impl Default for Coin {
    fn default() -> Self {
        Self { value: 1, lucky: false }
    }
}

/// Opens a door when it is touched.
#[derive(Clone, Default, PartialEq, GameComponent)]
pub struct Switch {
    /// The door that it opens.
    pub door: EntityLink,
}

/// Stops a runner until it has risen out of the way.
#[derive(Clone, PartialEq, GameComponent)]
pub struct Door {
    /// Whether it is opening, or has opened.
    pub open: bool,
    /// How far it has yet to rise.
    #[jarvig(unit = "m", min = 0)]
    pub rise: f64,
    /// How fast it rises.
    #[jarvig(unit = "m/s", min = 0.1)]
    pub speed: f64,
}

impl Default for Door {
    fn default() -> Self {
        Self { open: false, rise: 2.0, speed: 1.0 }
    }
}

/// Ends the level when it is touched.
#[derive(Clone, Default, PartialEq, GameComponent)]
pub struct Exit {
    /// The level that follows. With none, the game is won.
    #[jarvig(extension = "jarviglevel")]
    pub next_level: AssetPath,
}
