//! What a game shows on one player's machine, beside the world.
//!
//! `Game::step` runs where the world is, which may be a server. The game's hook runs where the player is, once for each
//! [`PlayerFrame`], and the same way in a client, in single-player and in the editor.
//!
//! A host keeps a [`Presenter`], which owns the hook. Its `LocalPlayer` or `ConnectedPlayer` fills an [`Inbox`] step by
//! step, and hands that to the hook in the next frame. The local entities that the hook shows, and the stand-ins for
//! other players, are then laid over the snapshot.

mod frame;
mod inbox;
mod presenter;
mod shown;
mod stand_in;

pub use frame::PlayerFrame;
pub(crate) use inbox::Inbox;
pub use presenter::Presenter;
