//! The game's window. It plays alone, or with `--connect` on a server.

use coins::effects::Effects;
use jarvig_render::player::PlayerWindow;

fn main() -> std::process::ExitCode {
    let mut effects = Effects::default();
    PlayerWindow::new(coins::Coins::default())
        .name("coins-player")
        .version(env!("CARGO_PKG_VERSION"))
        .game_id(coins::GAME_ID)
        .presentation(move |frame| effects.present(frame))
        .run()
}
