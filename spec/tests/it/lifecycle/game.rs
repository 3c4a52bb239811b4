//! A game that does what the model says, and notes what it sees.

use jarvig_core::{GameError, RuntimeWorld};
use jarvig_spec::lifecycle::{Deed, Ending, Game, Request};

use super::levels::{Fixture, VISITOR};

const QUIT_STATUS: u8 = 7;

#[derive(Default)]
pub struct ObedientGame {
    /// What it does in its next `start`. With `None`, it just starts.
    pub start: Option<Game>,
    /// How many ordinary steps come first, and what it then does.
    pub deed: Option<(u32, Deed)>,
    /// The world's tick at each step since the last start.
    pub ticks_seen: Vec<u64>,
}

impl jarvig_core::Game for ObedientGame {
    fn start(&mut self, world: &mut RuntimeWorld) -> Result<(), GameError> {
        self.ticks_seen.clear();
        match self.start.take() {
            None | Some(Game::Starts) => {}
            Some(Game::Does(deed)) => perform(deed, world),
            Some(Game::Fails) => {
                world.spawn(VISITOR.clone())?;
                return Err("told to fail".into());
            }
        }
        Ok(())
    }

    fn step(&mut self, world: &mut RuntimeWorld) {
        self.ticks_seen.push(world.tick());
        match self.deed.take() {
            Some((0, deed)) => perform(deed, world),
            Some((earlier, deed)) => self.deed = Some((earlier - 1, deed)),
            None => {}
        }
    }
}

fn perform(deed: Deed, world: &mut RuntimeWorld) {
    match deed {
        // Unlike `panic!`, this prints nothing, and the trials panic many thousands of times.
        Deed::Panic => std::panic::resume_unwind(Box::new("told to panic")),
        Deed::Fail => world.fail("told to fail"),
        Deed::Ask(Request::Quit) => world.request_quit(QUIT_STATUS),
        Deed::Ask(Request::Restart) => world.request_restart(),
        Deed::Ask(Request::Level(level)) => world.request_level(Fixture::of(level).path.file_name().unwrap()),
    }
}

/// The model's word for an ending that this game can have.
pub fn model_ending(ending: &jarvig_core::Ending) -> Result<Ending, String> {
    match ending {
        jarvig_core::Ending::Quit(QUIT_STATUS) => Ok(Ending::Quit),
        jarvig_core::Ending::Failed(_) => Ok(Ending::Failed),
        jarvig_core::Ending::Panicked(message) if message == "told to panic" => Ok(Ending::Panicked),
        _ => Err(format!("this game cannot end with {ending:?}")),
    }
}
