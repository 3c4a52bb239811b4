//! Validation of the rules that span entities: unique UUIDs, parents, the settings entity, the startup camera and the
//! format version.

use std::sync::Arc;

use foldhash::HashSet;

use super::EntityOffsets;
use crate::format::entity_uuid::EntityUuid;
use crate::format::envelope::FIRST_OWN_VERSION;
use crate::format::fields::{FieldType, check_record};
use crate::format::problem::{Finding, Problem, ProblemCollector, Problems};
use crate::format::text::quoted;
use crate::level::component::{Component, ComponentKind, GameData, ParametricBlock, WorldSettings};
use crate::level::entity::Entity;
use crate::level::scene::{LevelHeader, Scene, SceneBuilder, StructureError};
use crate::level::slot::Slot;
use crate::level::startup_camera::{self, CAMERA_TABLE, CameraContext, CameraRow};
use crate::limits;

/// The path to a value in a level: the keys that lead to it from the header or from an entity. A component's step in
/// the path is its type.
#[derive(Clone, Copy)]
pub enum Site<'a> {
    Header(&'a [&'a str]),
    Entity(Slot, &'a [&'a str]),
}

/// Checks a built scene, and reports each problem at its position in the level's text.
pub struct Checker<'a> {
    pub scene: &'a Scene,
    /// `None` for a level that did not come from text.
    pub offsets: Option<&'a EntityOffsets<'a>>,
    pub findings: &'a mut ProblemCollector,
}

/// Builds and validates a scene from values that did not come through the reader.
pub fn assemble(header: LevelHeader, entities: impl IntoIterator<Item = Entity>) -> Result<Scene, Problems> {
    let mut findings = ProblemCollector::default();
    let mut builder = SceneBuilder::new();
    for error in check_record(&header) {
        findings.add(None, Problem::error(error.to_string()));
    }
    for mut entity in entities {
        if builder.len() == limits::ENTITIES {
            return Err(Problem::error(format!("a level holds at most {} entities", limits::ENTITIES)).into());
        }
        for error in entity.errors() {
            findings.add(None, Problem::error(error.to_string()).about(entity.uuid, &entity.name));
        }
        builder.push(&mut entity);
    }
    let (mut scene, structure_errors) = builder.finish(header);
    scene.header = scene.header_as_saved().into();
    tidy_organization(&mut scene);
    let mut checker = Checker { scene: &scene, offsets: None, findings: &mut findings };
    checker.report_structure_errors(structure_errors);
    checker.check_settings(CAMERA_TABLE);
    checker.check_organization();
    if scene.is_prefab() {
        checker.check_prefab();
    }
    if findings.error_count() == 0 { Ok(scene) } else { Err(findings.locate("")) }
}

/// Does what the original engine does on loading: drops the locks and memberships of entities that do not exist, and
/// raises `next_folder` above every folder's id.
pub fn tidy_organization(scene: &mut Scene) {
    if let Some(header) = scene.header_without_missing_entities() {
        scene.header = header.into();
    }
    let organization = &scene.header.organization;
    let highest_id = organization.folders.iter().map(|folder| folder.id).max().unwrap_or(0);
    if organization.next_folder <= highest_id {
        Arc::make_mut(&mut scene.header).organization.next_folder = highest_id.saturating_add(1);
    }
}

impl Checker<'_> {
    pub fn report(&mut self, site: Site, problem: Problem) {
        self.report_with_first(site, None, problem);
    }

    /// For a duplicate, `first` is the site of the first occurrence.
    fn report_with_first(&mut self, site: Site, first: Option<Site>, mut problem: Problem) {
        if let Site::Entity(slot, _) = site {
            let entity = self.scene.occupied_slot(slot);
            if entity.uuid() != EntityUuid::UNSET {
                problem = problem.about(entity.uuid(), entity.name());
            }
        }
        let at = self.offsets.map(|offsets| offsets.of(site));
        let first_at = self.offsets.zip(first).map(|(offsets, first)| offsets.of(first));
        self.findings.push(Finding { problem, at, first_at });
    }

    pub(super) fn report_structure_errors(&mut self, structure_errors: Vec<StructureError>) {
        let scene = self.scene;
        let name = |slot| quoted(scene.occupied_slot(slot).name());
        let mut already_shown = HashSet::default();
        for error in structure_errors {
            match error {
                StructureError::DuplicateUuid { slot, first } => {
                    let problem = Problem::error(format!("duplicate UUID: {} has it too", name(first)))
                        .with_help("give one of them a new UUID; a copy made in a text editor needs its own");
                    // Locating the first occurrence parses that entity again. That is too slow to repeat for each of
                    // many copies, so only the first duplicate shows it.
                    let show_first = already_shown.insert(first);
                    let first = show_first.then_some(Site::Entity(first, &["uuid"]));
                    self.report_with_first(Site::Entity(slot, &["uuid"]), first, problem);
                }
                StructureError::MissingParent { slot, parent } => self.report(
                    Site::Entity(slot, &["parent_uuid"]),
                    Problem::error(format!("missing parent: no entity has the UUID {parent}"))
                        .with_help("set `parent_uuid` to null, or to an entity that exists"),
                ),
                StructureError::Cycle(slots) => {
                    const MAX_NAMED: usize = 8;
                    let mut names: Vec<String> = slots.iter().take(MAX_NAMED).copied().map(name).collect();
                    if slots.len() > MAX_NAMED {
                        names.push(format!("{} more", slots.len() - MAX_NAMED));
                    }
                    names.push(name(slots[0]));
                    let problem = Problem::error(format!("parents form a cycle: {}", names.join(" -> ")))
                        .with_help("set `parent_uuid` to null on one of them");
                    self.report(Site::Entity(slots[0], &["parent_uuid"]), problem);
                }
            }
        }
    }

    /// Checks what a valid header that was read says of the entities, but for its settings.
    pub(super) fn check_header(&mut self) {
        if self.scene.is_prefab() {
            self.check_prefab();
        } else {
            self.check_version();
        }
        self.check_organization();
    }

    /// Reports each kind of component, and the first value, that the declared format version is too low for.
    pub(super) fn check_version(&mut self) {
        let scene = self.scene;
        let declared = scene.header.format_version;
        let needed = scene.format_version();
        if declared == needed {
            return;
        }
        let too_new =
            ComponentKind::ALL.iter().chain(&[ComponentKind::Game]).filter(|it| it.since_version() > declared);
        for &kind in too_new {
            let Some(entity) = scene.entities().find(|entity| entity.has(kind)) else { continue };
            let game_type = entity.all_game_data().next().filter(|_| kind == ComponentKind::Game);
            let name = game_type.as_ref().map_or(kind.name(), GameData::type_name);
            let since = kind.since_version();
            let problem =
                Problem::error(format!("a {name} needs format version {since}, but the level is version {declared}"))
                    .with_help(format!("set `format_version` to {needed}"));
            self.report(Site::Entity(entity.slot(), &["components", name, "type"]), problem);
        }
        // Below version 101 our own fields are not read, so only a value can need it.
        let with_own_value = scene.entities().find_map(|entity| {
            let mut components = entity.to_entity().components.into_iter();
            let is_own = |it: &Component| it.kind().since_version() <= declared && it.needs_own_version();
            Some((entity, components.find(is_own)?.kind()))
        });
        if let Some((entity, kind)) = with_own_value {
            let message = format!(
                "this {kind} names a shape or a material that needs format version {needed}, but the level is version \
                 {declared}"
            );
            let problem = Problem::error(message).with_help(format!("set `format_version` to {needed}"));
            self.report(Site::Entity(entity.slot(), &["components", kind.name(), "type"]), problem);
        }
    }

    /// The rules that only a prefab has. As in the original engine, its version does not limit its components.
    pub(super) fn check_prefab(&mut self) {
        let scene = self.scene;
        let settings = scene.settings().entity;
        if scene.entity_count() == 1 && scene.header.format_version < FIRST_OWN_VERSION {
            self.report(Site::Header(&["entities"]), Problem::error("a prefab needs at least one entity"));
        }
        for entity in scene.saved_entities() {
            let parent = entity.parent().map(|parent| parent.uuid());
            let message = if entity.has(ComponentKind::WorldSettings) {
                "a prefab cannot hold WorldSettings"
            } else if !entity.has(ComponentKind::Transform) {
                "every entity of a prefab needs a Transform"
            } else if parent == Some(settings) {
                "missing parent: it is no entity of this prefab"
            } else {
                continue;
            };
            self.report(Site::Entity(entity.slot(), &["components"]), Problem::error(message));
        }
    }

    /// Warns of the blocks whose shapes, as the original engine stores them, cannot be used.
    pub(super) fn check_blocks(&mut self) {
        let scene = self.scene;
        for (slot, block) in scene.column::<ParametricBlock>() {
            for (key, warning) in block.shaping.iter().flat_map(|shaping| shaping.warnings()) {
                self.report(Site::Entity(slot, &["components", "ParametricBlock", key]), warning);
            }
        }
    }

    pub(super) fn check_organization(&mut self) {
        let organization = &self.scene.header.organization;
        if let Some(error) = organization.stray_member() {
            self.report(Site::Header(&["organization", "members"]), Problem::error(error.to_string()));
        }
        if let Some(uuid) = organization.entities().find(|&uuid| self.scene.entity(uuid).is_none()) {
            let problem = Problem::warning(format!("`organization` names {uuid}, which is no entity of this level"))
                .with_help("the next save leaves out the locks and folder memberships of missing entities");
            self.report(Site::Header(&["organization"]), problem);
        }
    }

    /// Checks the two references in `world_settings`: the settings entity and the startup camera.
    pub(super) fn check_settings(&mut self, camera_table: &'static [CameraRow]) {
        let scene = self.scene;
        let named = scene.settings().entity;
        if !scene.entity(named).is_some_and(|entity| entity.has(ComponentKind::WorldSettings)) {
            let problem =
                Problem::error(format!("`world_settings.entity` is {named}, which is no entity with WorldSettings"));
            self.report(Site::Header(&["world_settings", "entity"]), problem);
        } else if !scene.is_prefab() {
            for (entity, _) in scene.with::<WorldSettings>().filter(|(entity, _)| entity.uuid() != named) {
                let problem =
                    Problem::error("only the entity that `world_settings.entity` names may have WorldSettings");
                self.report(Site::Entity(entity.slot(), &["components", "WorldSettings", "type"]), problem);
            }
        }
        let context = CameraContext::of_version(scene.header.format_version);
        if let Err(error) = startup_camera::resolve(camera_table, context, scene) {
            let problem = Problem::error(error.to_string())
                .with_help("remove `startup_camera`, or name an entity with a Camera in a level of version 2 or later");
            self.report(Site::Header(&["world_settings", "startup_camera"]), problem);
        }
    }
}
