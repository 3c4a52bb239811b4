//! The game's server.

fn main() -> std::process::ExitCode {
    jarvig_core::server::Server::new(coins::Coins::default())
        .name("coins")
        .game_id(coins::GAME_ID)
        .version(env!("CARGO_PKG_VERSION"))
        .run()
}
