//! What the players' windows and the game tell each other.

use jarvig_core::GameMessage;
use jarvig_core::glam::DVec3;

/// From a player: show the others this place.
#[derive(Clone, Default, PartialEq, GameMessage)]
pub struct Mark {
    /// Where the player is looking.
    pub at: DVec3,
}

/// To every player: someone has marked a place.
#[derive(Clone, Default, PartialEq, GameMessage)]
pub struct Marked {
    /// The number of the player who did.
    pub by: u32,
    /// The place.
    pub at: DVec3,
}

/// To every player: a coin has been collected.
#[derive(Clone, Default, PartialEq, GameMessage)]
pub struct Collected {
    /// Where it was.
    pub at: DVec3,
}
