//! Level files and running games against the startup camera model.

use jarvig_core::component::{Camera, ComponentKind};
use jarvig_core::internal::document::parse_with_camera_table;
use jarvig_core::internal::lifecycle::LIFECYCLE_TABLE;
use jarvig_core::internal::machine::Outcome;
use jarvig_core::internal::startup_camera::{CAMERA_TABLE, CameraContext, CameraRow, InvalidStartupCamera, resolve};
use jarvig_core::{EntityUuid, GameApplication, NoGame, Scene};
use jarvig_spec::Step;
use jarvig_spec::camera::{Action, Actor, Answer, Entity, Level, StartupCamera, State};
use serde_json::{Value, json};

use crate::harness::mutation::{Census, assert_every_row_matters};
use crate::harness::sequences::{Endless, assert_long_sequences_conform};
use crate::harness::{Subject, Verdict, agree, assert_conforms, every_edge, require};

#[test]
fn every_edge_conforms() {
    assert_conforms(&every_edge::<Cameras>(StartupCamera), CAMERA_TABLE);
}

#[test]
fn long_sequences_conform() {
    assert_long_sequences_conform::<Cameras>();
}

#[test]
fn every_row_matters() {
    let mut trials = every_edge::<Cameras>(StartupCamera);
    // This table is a decision, looked up afresh each time, so no caller can see a row's next state.
    trials.push(Box::new(|table| {
        let moves = |row: &CameraRow| matches!(row.outcome, Outcome::Go(next, _) if next != row.state);
        require(!table.iter().any(moves), "a row changes the setting")
    }));
    let census = assert_every_row_matters(CAMERA_TABLE, |_, _| None, &[], trials);
    assert_eq!(census, Census { reached: 15, unreachable: 0, mutants: 38 });
}

pub struct Cameras {
    pub app: GameApplication<NoGame>,
    table: &'static [CameraRow],
}

impl Endless for Cameras {
    const MODEL: StartupCamera = StartupCamera;
}

impl Subject for Cameras {
    type Model = StartupCamera;
    type Table = &'static [CameraRow];
    const TABLE: Self::Table = CAMERA_TABLE;

    fn new(_: &State, table: Self::Table) -> Self {
        Self { app: GameApplication::with_tables(NoGame, LIFECYCLE_TABLE, table), table }
    }

    fn follow(&mut self, step: &Step<StartupCamera>) -> Verdict {
        self.act(step)?;
        compare_active(self.app.active_camera().map(|active| active.uuid), &step.after)?;
        // `active_camera` cannot tell "none" from "corrupt", and at run time it must never be the second.
        self.app.world().map_or(Ok(()), |world| self.compare_decision(CameraContext::Runtime, world, step.after.active))
    }
}

pub fn compare_active(active: Option<EntityUuid>, state: &State) -> Verdict {
    agree("the active camera", active, state.active.map(uuid))
}

impl Cameras {
    pub fn act(&mut self, step: &Step<StartupCamera>) -> Verdict {
        let answer = match step.action {
            Action::Load => self.load(step.before.level)?,
            Action::Write => {
                let bytes = self.app.level().ok_or("no level is loaded")?.document.to_bytes();
                let file: Value = serde_json::from_slice(&bytes).unwrap();
                let key = file["world_settings"].get("startup_camera").is_some();
                Answer::Written { key, version: file["format_version"].as_u64().unwrap() as u8 }
            }
            Action::Start => self.app.start().map(|()| Answer::Done).map_err(|error| error.to_string())?,
            Action::Stop => self.app.stop().map(|()| Answer::Done).map_err(|error| error.to_string())?,
            Action::Become(actor, entity) => {
                let world = self.app.world_mut().ok_or("there is no world")?;
                let changed = match entity {
                    Entity::Missing => world.destroy(uuid(actor)),
                    Entity::NoCamera => world.remove(uuid(actor), ComponentKind::Camera),
                    _ => {
                        let (enabled, priority) = (entity == Entity::Enabled, priority(step.before.level, actor));
                        let mut camera = Camera::default();
                        (camera.enabled, camera.priority) = (enabled, priority);
                        world.insert(uuid(actor), camera)
                    }
                };
                changed.map(|()| Answer::Done).map_err(|error| error.to_string())?
            }
        };
        agree("the answer", answer, step.answer)
    }

    fn load(&mut self, level: Level) -> Result<Answer, String> {
        let named = level.reference.map(|actor| level.entities[actor as usize]);
        match parse_with_camera_table(level_text(level).as_bytes(), self.table) {
            Ok(document) => {
                let eligible = level.reference.filter(|_| named == Some(Entity::Enabled));
                self.compare_decision(CameraContext::of_version(level.version.into()), &document, eligible)?;
                self.app.load(document).map(|()| Answer::Done).map_err(|error| error.to_string())
            }
            Err(problems) => {
                let reason = named.map(|entity| match entity {
                    _ if level.version < 2 => InvalidStartupCamera::VersionTooLow.to_string(),
                    Entity::Missing => InvalidStartupCamera::NamesMissingEntity.to_string(),
                    _ => InvalidStartupCamera::NamesNoCamera.to_string(),
                });
                let given =
                    problems.into_iter().map(|problem| problem.message).find(|it| it.contains("startup_camera"));
                agree("the reason", given, reason).map(|()| Answer::Corrupt)
            }
        }
    }

    fn compare_decision(&self, setting: CameraContext, scene: &Scene, expected: Option<Actor>) -> Verdict {
        let decision = resolve(self.table, setting, scene).map(|active| active.map(|active| active.uuid));
        agree("the table's decision", decision, Ok(expected.map(uuid)))
    }
}

fn uuid(actor: Actor) -> EntityUuid {
    ["00000000-0000-4000-8000-00000000000a", "00000000-0000-4000-8000-00000000000b"][actor as usize].parse().unwrap()
}

fn priority(level: Level, actor: Actor) -> i32 {
    if actor == level.favourite { 100 } else { -100 }
}

/// Written here by hand, because the core's own writer cannot be made to write a corrupt level.
fn level_text(level: Level) -> String {
    let settings_uuid = "00000000-0000-4000-8000-000000000001";
    let settings_component = json!({ "type": "WorldSettings", "version": 1 });
    let mut entities = vec![json!({ "uuid": settings_uuid, "name": "Settings", "components": [settings_component] })];
    for (actor, entity) in [Actor::First, Actor::Second].into_iter().zip(level.entities) {
        let mut components = vec![json!({
            "type": "Transform", "version": 1, "translation": [0, 1, 5], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1],
        })];
        if entity.has_camera() {
            components.push(json!({
                "type": "Camera", "version": 1, "enabled": entity == Entity::Enabled, "projection": "Perspective",
                "vertical_fov_deg": 60, "ortho_height_m": 10, "near_m": 0.1, "far_m": 1000,
                "priority": priority(level, actor), "viewport": [0, 0, 1, 1],
            }));
        }
        if entity != Entity::Missing {
            entities.push(json!({ "uuid": uuid(actor).to_string(), "name": "Actor", "components": components }));
        }
    }
    let mut settings = json!({
        "entity": settings_uuid, "enabled": true, "intensity": 1, "upper": [1, 1, 1], "lower": [0, 0, 0],
        "probe_update_policy": "static",
    });
    if let Some(actor) = level.reference {
        settings["startup_camera"] = uuid(actor).to_string().into();
    }
    let file = json!({
        "schema": "jarvig.level", "format_version": level.version, "level_uuid": settings_uuid, "name": "Cameras",
        "world_settings": settings, "entities": entities,
    });
    file.to_string()
}
