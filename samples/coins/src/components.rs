//! What designers fill in, and what the game keeps on entities.

use jarvig_core::{AssetPath, EntityLink, GameComponent, Rng};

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

/// Adds to the score of the runner or the player that touches it.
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

impl Coin {
    /// What it is worth this time.
    pub fn worth(&self, rng: &mut Rng) -> u32 {
        if self.lucky && rng.chance(0.5) { 2 * self.value } else { self.value }
    }
}

/// What a player has collected. The game puts it on the pawn, and every player's window sees it.
#[derive(Clone, Default, PartialEq, GameComponent)]
#[jarvig(replicated)]
pub struct Purse {
    /// The value of the coins.
    pub score: u32,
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
