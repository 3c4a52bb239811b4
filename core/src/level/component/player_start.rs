//! Where a player appears.

use crate::format::fields::declare::record;
use crate::format::fields::{FieldErrors, Rules};

record! {
    /// Marks where a player's pawn starts: with its feet at the origin, facing -Z.
    pub struct PlayerStart {
        /// Empty, or the relative path of a `.jarvigplayer` file.
        player: String = String::new(), may_be_empty();
        /// Whether an editor may preview the player here.
        preview: bool = true;
    }
}

impl Rules for PlayerStart {
    fn check(&self, errors: &mut FieldErrors) {
        let path = &self.player;
        let plain = !path.contains(['\\', ':']) && path.split('/').all(|part| !matches!(part, "" | "." | ".."));
        let names_a_player = plain && path.ends_with(".jarvigplayer");
        if !path.is_empty() && !names_a_player {
            errors.add("player", "must be empty, or a relative path with forward slashes that ends in `.jarvigplayer`");
        }
    }
}
