//! The console's `players` and `kick`.

use serde_json::{Value, json};

use super::run::Run;
use super::status::player_label;
use crate::format::text::quoted;
use crate::game::application::Game;
use crate::game::network::RemotePlayer;
use crate::programs::output::counted;
use crate::task::lock;
use crate::world::players::{Player, PlayerId};

impl<G: Game> Run<'_, G> {
    pub fn players_json(&self) -> Value {
        let describe = |(player, remote): (&Player, Option<RemotePlayer>)| {
            json!({
                "id": player.id(),
                "name": player.name(),
                "address": remote.as_ref().and_then(|remote| remote.address).map(|address| address.to_string()),
                "round_trip_ms": remote.as_ref().map(|remote| remote.round_trip.as_micros() as f64 / 1e3),
                "loading": remote.is_some_and(|remote| remote.is_loading),
            })
        };
        json!({ "players": self.players().map(describe).collect::<Vec<_>>() })
    }

    pub fn players_text(&self) -> String {
        let describe = |(player, remote): (&Player, Option<RemotePlayer>)| {
            let label = player_label(player.id().0, player.name());
            let Some(remote) = remote else { return format!("{label}, not over the network") };
            let address = remote.address.map(|address| format!(" from {address}")).unwrap_or_default();
            let loading = if remote.is_loading { ", loading" } else { "" };
            format!("{label}{address}, {} ms{loading}", remote.round_trip.as_millis())
        };
        let players: Vec<_> = self.players().map(describe).collect();
        let count = counted(players.len(), "player", "players");
        if players.is_empty() { count } else { format!("{count}: {}", players.join("; ")) }
    }

    /// `words` are a player's id or name, and then any reason.
    pub fn kick(&mut self, words: &str) -> Result<(), String> {
        let players: Vec<_> = self.players().map(|(player, _)| (player.id(), player.name())).collect();
        let (player, reason) = find_player(words, &players)?;
        match self.with_network(|network, run, now| network.kick(run, player, reason, now)) {
            Some(true) => Ok(()),
            _ => Err(format!("player {} did not come over the network", player.0)),
        }
    }

    /// The world's players in joining order, each with its connection.
    fn players(&self) -> impl Iterator<Item = (&Player, Option<RemotePlayer>)> {
        let mut remote = lock(&self.services.network).as_ref().map(|network| network.players()).unwrap_or_default();
        self.application.world().into_iter().flat_map(|world| world.players()).map(move |player| {
            let index = remote.iter().position(|remote| remote.id == player.id());
            (player, index.map(|index| remote.swap_remove(index)))
        })
    }
}

/// Splits `words` into a player and the rest. Players choose their names, so a line that could mean two is refused,
/// and a number is always an id.
fn find_player<'a>(words: &'a str, players: &[(PlayerId, &str)]) -> Result<(PlayerId, &'a str), String> {
    let (first, rest) = words.split_once(char::is_whitespace).unwrap_or((words, ""));
    if first.bytes().all(|byte| byte.is_ascii_digit()) {
        let player = players.iter().find(|(id, _)| first.parse() == Ok(id.0));
        let absent = || format!("no player has the id {}; `players` lists them", quoted(first));
        return player.map(|&(id, _)| (id, rest.trim())).ok_or_else(absent);
    }
    let in_quotes = ['"', '\''].iter().find_map(|&quote| words.strip_prefix(quote)?.split_once(quote));
    let rest_after = |name: &str| {
        let unquoted = || {
            let end = words.char_indices().nth(name.chars().count()).map_or(words.len(), |(end, _)| end);
            Some(words.split_at(end)).filter(|(_, rest)| rest.chars().next().is_none_or(char::is_whitespace))
        };
        let (typed, rest) = in_quotes.or_else(unquoted)?;
        (!name.is_empty() && typed.to_lowercase() == name.to_lowercase()).then_some(rest.trim())
    };
    let matches: Vec<_> = players.iter().filter_map(|&(id, name)| Some((id, rest_after(name)?))).collect();
    match matches.as_slice() {
        [] => Err(format!("no player is named {}; `players` lists them", quoted(in_quotes.map_or(first, |it| it.0)))),
        [only] => Ok(*only),
        several => {
            let ids: Vec<_> = several.iter().map(|(id, _)| id.0.to_string()).collect();
            Err(format!("that could mean the players {}; give the id", ids.join(" and ")))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_turn_a_kick_on_another_player() {
        let names = ["Ann", "Ann Lee", "1", "Émile Roy", "", "bob", "Bob"];
        let players: Vec<_> = (1..).map(PlayerId).zip(names).collect();
        let find = |words| find_player(words, &players).map(|(id, rest)| (id.0, rest));
        assert_eq!(find("1  too loud"), Ok((1, "too loud")));
        assert_eq!(find("\"1\""), Ok((3, "")));
        assert_eq!(find("ann idle"), Ok((1, "idle")));
        assert_eq!(find("'Ann Lee' idle"), Ok((2, "idle")));
        assert_eq!(find("émile roy is idle"), Ok((4, "is idle")));
        assert_eq!(find("Ann Lee"), Err("that could mean the players 1 and 2; give the id".into()));
        for words in ["Bob", "Anna", "An", "\"\"", "8", "99999999999999999999", "\"Ann"] {
            assert!(find(words).is_err(), "{words}");
        }
    }
}
