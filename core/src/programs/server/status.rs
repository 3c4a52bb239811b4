//! The server's status, as JSON and as one line of text.

use std::net::SocketAddr;

use serde_json::{Map, Value, json};

use super::log::dropped_lines;
use super::step_times::StepTimes;
use super::vitals::{Activity, State};
use crate::format::text::{printable, quoted};
use crate::game::application::{Ending, Game, GameApplication, Phase};
use crate::game::replay::format::Hex;
use crate::level::component::Walker;
use crate::level::startup_camera::ActiveCamera;
use crate::programs::output::{counted, json_line};
use crate::world::RuntimeWorld;
use crate::world::host::status_text;
use crate::world::players::Player;

/// Keys that not every status has, or that mark another kind of answer. A game's key never takes their place either.
const RESERVED_KEYS: [&str; 9] =
    ["dropped_log_lines", "ending", "help", "listen", "metrics", "problems", "public_address", "refused", "watched"];

/// What the server knows of a run, beyond what the application does.
#[derive(Default)]
pub struct Status {
    /// How many steps have been skipped because the server fell behind.
    pub skipped_ticks: u64,
    /// How many steps have ended after the next was due.
    pub late_ticks: u64,
    pub step_times: StepTimes,
    pub step_cpu_times: StepTimes,
    /// The addresses that the server has, each with its key in the status.
    pub addresses: Vec<(&'static str, SocketAddr)>,
    /// A panic in a start that the host asked for. The application counts that as no ending, and the server does.
    pub start_panic: Option<Ending>,
    /// The names given to `--watch`.
    pub watched: Vec<String>,
    /// The world that the game ended in, if it has ended by itself.
    pub last_world: Option<RuntimeWorld>,
}

impl Status {
    /// How the game ended, if it did so by itself.
    pub fn ending<'a>(&'a self, application: &'a GameApplication<impl Game>) -> Option<&'a Ending> {
        application.ending().or(self.start_panic.as_ref())
    }

    pub fn json(&self, application: &GameApplication<impl Game>) -> Value {
        let mut status = self.json_without_hash(application);
        let latest_world = application.world().or(self.last_world.as_ref());
        status["state_hash"] = json!(latest_world.map(|world| Hex(world.state_hash())));
        status
    }

    /// The hash is the one part whose cost grows with the world.
    pub fn json_without_hash(&self, application: &GameApplication<impl Game>) -> Value {
        let world = application.world();
        let latest_world = world.or(self.last_world.as_ref());
        let game_keys = application.status().cloned().unwrap_or_default();
        let mut status = json!({
            "phase": application.phase().to_string(),
            "ticks": application.clock().steps(),
            "entities": world.map_or(0, |world| world.entity_count()),
            "active_camera": world.and_then(first_view).map(|camera| camera.uuid.to_string()),
            "level": application.level().map(|level| level.document.name()),
            "world_ticks": world.map(|world| world.tick()),
            "skipped_ticks": self.skipped_ticks,
            "late_ticks": self.late_ticks,
            "state_hash": null,
            "step_ms": self.step_times.json(),
            "step_cpu_ms": self.step_cpu_times.json(),
            "players": latest_world.map(players_json).unwrap_or_default(),
            "game": game_keys,
        });
        if !self.watched.is_empty() {
            let poses = self.watched.iter().map(|name| (name.clone(), pose_json(latest_world, name)));
            status["watched"] = poses.collect::<Map<_, _>>().into();
        }
        for (key, address) in &self.addresses {
            status[key] = address.to_string().into();
        }
        if let dropped @ 1.. = dropped_lines() {
            status["dropped_log_lines"] = dropped.into();
        }
        if let Some(ending) = self.ending(application) {
            status["ending"] = ending_json(ending);
        }
        for (key, value) in game_keys {
            if status.get(&key).is_none() && !RESERVED_KEYS.contains(&key.as_str()) {
                status[&key] = value;
            }
        }
        status
    }

    pub fn line(&self, application: &GameApplication<impl Game>) -> String {
        let level = quoted(application.level().map_or("", |level| level.document.name()));
        let world = application.world().map_or("no world".to_owned(), |world| {
            let camera = first_view(world).and_then(|camera| world.entity(camera.uuid));
            let camera = camera.map_or("none".to_owned(), |camera| quoted(camera.name()));
            let entities = counted(world.entity_count(), "entity", "entities");
            format!("world tick {}, {entities}, camera {camera}", world.tick())
        });
        let ticks = application.clock().steps();
        let mut parts = vec![format!("{}: level {level}, {ticks} ticks, {world}", application.phase())];

        let latest_world = application.world().or(self.last_world.as_ref());
        parts.extend(latest_world.map(players_json).unwrap_or_default().iter().map(player_text));
        parts.extend(self.watched.iter().map(|name| match &pose_json(latest_world, name)["position"] {
            Value::Null => format!("no {}", quoted(name)),
            position => format!("{} at {position}", quoted(name)),
        }));
        parts.extend(application.status().into_iter().flatten().map(|(key, value)| status_text(key, value)));
        parts.extend(self.addresses.iter().map(|(key, address)| format!("{} {address}", key.replace('_', " "))));
        parts.extend(self.ending(application).map(Ending::to_string));
        parts.join("; ")
    }
}

/// What went wrong, in a server that can no longer look at its world.
pub enum Breakdown<'a> {
    Hung,
    Panicked(&'a str),
}

/// The last status of such a server, from what its main thread last told. As text, there is one only for a breakdown.
pub fn cut_short(state: &State, breakdown: Option<Breakdown>, is_json: bool) -> Option<String> {
    let figures = &state.figures;
    let phase = match state.activity {
        Activity::Loading | Activity::ChangingLevel => Phase::Loading,
        Activity::Starting => Phase::Starting,
        Activity::Stopping => Phase::Stopping,
        _ => figures.phase,
    };
    let unfinished = match state.activity {
        Activity::Ticking => "a step did not end".to_owned(),
        activity => format!("{} did not end", activity.description()),
    };
    let ending = breakdown.map(|breakdown| match breakdown {
        Breakdown::Hung => ("hung", "the game hung", unfinished.as_str()),
        Breakdown::Panicked(message) => ("panicked", "the server panicked", message),
    });
    if !is_json {
        let level = quoted(state.status["level"].as_str().unwrap_or_default());
        let (_, what, message) = ending?;
        return Some(format!("{phase}: level {level}, {} ticks; {what}: {}", figures.ticks, printable(message)));
    }
    let mut status = state.status.clone();
    status["phase"] = phase.to_string().into();
    status["ticks"] = figures.ticks.into();
    status["world_ticks"] = figures.world_ticks.into();
    status["entities"] = figures.entities.into();
    if let Some((kind, _, message)) = ending {
        status["ending"] = json!({ "kind": kind, "message": message });
    }
    Some(json_line(&status))
}

/// What the first player sees or, with no player, the level's startup camera.
fn first_view(world: &RuntimeWorld) -> Option<ActiveCamera> {
    match world.players().first() {
        Some(player) => world.view(player.id()),
        None => world.active_camera(),
    }
}

fn players_json(world: &RuntimeWorld) -> Vec<Value> {
    let describe = |player: &Player| {
        let pawn = player.pawn().and_then(|pawn| world.entity(pawn));
        json!({
            "id": player.id(),
            "name": player.name(),
            "position": pawn.map(|pawn| pawn.pose().position.to_array()),
            "grounded": pawn.and_then(|pawn| pawn.get::<Walker>()).is_some_and(|walker| walker.grounded),
        })
    };
    world.players().iter().map(describe).collect()
}

fn player_text(player: &Value) -> String {
    let id = player_label(&player["id"], player["name"].as_str().unwrap_or_default());
    match &player["position"] {
        Value::Null => format!("player {id} with no pawn"),
        position if player["grounded"] == true => format!("player {id} at {position}, grounded"),
        position => format!("player {id} at {position}"),
    }
}

/// A player's id, and its name if it has one.
pub fn player_label(id: impl std::fmt::Display, name: &str) -> String {
    if name.is_empty() { id.to_string() } else { format!("{id} {}", quoted(name)) }
}

/// The world pose of the first entity of this name, or null.
fn pose_json(world: Option<&RuntimeWorld>, name: &str) -> Value {
    let Some(entity) = world.and_then(|world| world.named(name).next()) else { return Value::Null };
    let pose = entity.pose();
    json!({ "position": pose.position.to_array(), "rotation": pose.rotation.to_array() })
}

fn ending_json(ending: &Ending) -> Value {
    match ending {
        Ending::Quit(status) => json!({ "kind": "quit", "status": status }),
        Ending::Failed(message) => json!({ "kind": "failed", "message": message }),
        Ending::Panicked(message) => json!({ "kind": "panicked", "message": message }),
    }
}
