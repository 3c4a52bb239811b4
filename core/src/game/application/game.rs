//! The trait that a game implements.

use crate::world::RuntimeWorld;

/// Why a game could not start. Any error converts to it with `?`, and any string with `.into()`.
pub type GameError = Box<dyn std::error::Error + Send + Sync>;

/// Your game. The server and the editor each run one.
///
/// ```
/// use jarvig_core::component::Transform;
/// use jarvig_core::{EntityHandle, FIXED_STEP, Game, GameError, RuntimeWorld};
///
/// #[derive(Default)]
/// struct RisingSun {
///     sun: Option<EntityHandle>,
/// }
///
/// impl Game for RisingSun {
///     fn start(&mut self, world: &mut RuntimeWorld) -> Result<(), GameError> {
///         self.sun = Some(world.named("Sun").next().ok_or("the level has no Sun")?.handle());
///         Ok(())
///     }
///
///     fn step(&mut self, world: &mut RuntimeWorld) {
///         let Some(sun) = self.sun else { return };
///         let rise = |it: &mut Transform| it.translation.y += FIXED_STEP.as_secs_f64();
///         if world.update(sun, rise).is_err() {
///             self.sun = None;
///         }
///     }
/// }
/// ```
pub trait Game {
    /// Called for each new world, before its first step. Handles from an earlier world are not valid in this one.
    /// If this returns an error, the world is dropped and the game does not start.
    ///
    /// A restart or a change of level calls this again on the same value, so what you keep in it carries over.
    fn start(&mut self, world: &mut RuntimeWorld) -> Result<(), GameError> {
        let _ = world;
        Ok(())
    }

    /// Called once for each fixed step: sixty times for each second of simulated time.
    fn step(&mut self, world: &mut RuntimeWorld);
}

/// The game that does nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoGame;

impl Game for NoGame {
    fn step(&mut self, _: &mut RuntimeWorld) {}
}

impl<G: Game + ?Sized> Game for Box<G> {
    fn start(&mut self, world: &mut RuntimeWorld) -> Result<(), GameError> {
        (**self).start(world)
    }

    fn step(&mut self, world: &mut RuntimeWorld) {
        (**self).step(world);
    }
}
