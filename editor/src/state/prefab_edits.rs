//! Making and placing prefabs, and reverting, applying and unpacking their instances. Core composes the edits.

use foldhash::{HashMap, HashSet};
use glam::DVec3;
use jarvig_core::component::PrefabInstance;
use jarvig_core::internal::compose::{into_prefab_root, topmost};
use jarvig_core::internal::numbered_name;
use jarvig_core::internal::prefab::{self, Placement};
use jarvig_core::internal::text::quoted;
use jarvig_core::{Edit, EntityRef, EntityUuid, Problem, Problems, Scene};

use super::EditorState;
use super::prefab_library::{cause_of, prefab_title};
use crate::action::InstanceOverrides;
use crate::text::count;

impl EditorState {
    /// The instance that the primary selected entity is in: its root, and which prefab it is of.
    pub fn selected_instance(&self) -> Option<(EntityRef<'_>, &PrefabInstance)> {
        let root = self.scene().entity(self.selection.primary()?)?.prefab_root()?;
        Some((root, root.get()?))
    }

    /// The roots of the instances that the selected entities are in.
    fn selected_instances(&self) -> Vec<EntityUuid> {
        let mut seen = HashSet::default();
        let roots = self.selected().filter_map(EntityRef::prefab_roots()).map(EntityRef::uuid);
        roots.filter(|&root| seen.insert(root)).collect()
    }

    /// Writes the selection to a new prefab file, and makes it that prefab's first instance.
    pub fn make_prefab(&mut self, path: &str) -> Result<(), Problems> {
        let title = prefab_title(path);
        let selection: Vec<_> = self.selection.iter().collect();
        self.begin_drag("Make Prefab");
        // Otherwise a prefab named Lamp would hold an entity named Group.
        if let [only] = topmost(self.scene(), self.selection.iter())[..] {
            self.apply_despite_locks("", [Edit::Rename(only.uuid(), title.clone())]);
        }
        let made = self.with_library(|scene, library| prefab::create(scene, &selection, library, path));
        let (edits, root) = made.inspect_err(|_| self.cancel_drag())?;
        if self.apply_despite_locks("", edits).is_some() {
            self.selection.set([root]);
            self.report_status(format!("Made the prefab {}. Drag it from Content to place more", quoted(&title)));
        }
        self.commit_drag();
        self.prefab_file_was_written();
        Ok(())
    }

    /// Applies edits that add entities to the open prefab. The tools work in world space, so what they add goes under
    /// the prefab's root only when the undo step ends.
    pub(super) fn create_in_prefab(&mut self, label: &str, edits: Vec<Edit>) -> Option<Vec<EntityUuid>> {
        let is_own_step = !self.in_drag();
        if is_own_step {
            self.begin_drag(label);
        }
        let created = self.apply_despite_locks(label, edits);
        self.created_in_prefab.extend(created.iter().flatten());
        if is_own_step {
            self.commit_drag();
        }
        created
    }

    pub(super) fn move_created_into_prefab_root(&mut self) {
        let created = std::mem::take(&mut self.created_in_prefab);
        if !created.is_empty() && self.in_drag() {
            let edits = into_prefab_root(self.authored(), &created);
            // If the root cannot hold them they stay beside it, which is valid too.
            self.session.world_mut().apply("", edits).ok();
        }
    }

    /// The edits that place an instance under a numbered name, and its root.
    pub fn compose_instance(&mut self, path: &str, offset: DVec3) -> Result<(Vec<Edit>, EntityUuid), Problems> {
        let prefab = self.load_prefab(path)?;
        self.refuse_unsaved_loop(path)?;
        let name = Some(numbered_name(self.scene(), &prefab_title(path)));
        prefab::place(self.scene(), &prefab, Placement { name, offset, parent: None })
    }

    pub fn place_prefab(&mut self, path: &str, offset: DVec3) {
        let title = prefab_title(path);
        match self.compose_instance(path, offset) {
            Ok((edits, root)) => {
                if self.apply(&format!("Place {title}"), edits).is_some() {
                    self.selection.set([root]);
                }
            }
            Err(problems) => self.warn(format!("{} cannot be placed: {}", quoted(&title), cause_of(&problems))),
        }
    }

    /// Core sees only files. A prefab that is set aside may hold the open one in work that is not saved yet.
    fn refuse_unsaved_loop(&self, path: &str) -> Result<(), Problems> {
        let Some(project) = self.project() else { return Ok(()) };
        let Some(depth) = self.depth_of(&project.resolve(path)) else { return Ok(()) };
        let sessions: Vec<_> = self.sessions().skip(depth).collect();
        let holds_next = sessions.windows(2).all(|pair| {
            let mut instances = pair[0].world().with::<PrefabInstance>();
            instances.any(|(_, instance)| Some(&*project.resolve(&instance.prefab)) == pair[1].path())
        });
        let message = format!("it contains {}, which would then contain itself", quoted(&self.level_title()));
        if holds_next { Err(Problem::error(message).into()) } else { Ok(()) }
    }

    pub fn revert_overrides(&mut self, chosen: Vec<InstanceOverrides>) {
        let roots = chosen.iter().map(|it| it.root).collect();
        let chosen: HashMap<EntityUuid, _> = chosen.into_iter().map(|it| (it.root, it.overrides)).collect();
        self.change_instances("Revert to Prefab", roots, |root| {
            prefab::revert(root, chosen.get(&root.uuid()).map_or(&[], Vec::as_slice))
        });
    }

    pub fn revert_all_overrides(&mut self) {
        let revert = |root: EntityRef| prefab::revert(root, &prefab::overrides(root));
        self.change_instances("Revert to Prefab", self.selected_instances(), revert);
    }

    pub fn unpack_instances(&mut self) {
        self.change_instances("Unpack", self.selected_instances(), |root| Ok(prefab::unpack(root)));
    }

    /// One undo step. An instance that is inside another is changed after it, and all the others at once.
    fn change_instances(
        &mut self,
        label: &str,
        roots: Vec<EntityUuid>,
        mut compose: impl FnMut(EntityRef) -> Result<Vec<Edit>, Problems>,
    ) {
        self.begin_drag(label);
        for round in outermost_first(self.scene(), roots) {
            let edits: Result<Vec<_>, _> =
                round.iter().filter_map(|&root| self.scene().entity(root)).map(&mut compose).collect();
            let edits = edits.map(|edits| edits.into_iter().flatten().collect::<Vec<_>>());
            let edits = edits.inspect_err(|problems| self.warn(format!("Nothing is changed: {}", cause_of(problems))));
            if edits.ok().and_then(|edits| self.apply(label, edits)).is_none() {
                return self.cancel_drag();
            }
        }
        self.commit_drag();
    }

    pub fn apply_all_overrides(&mut self) {
        let Some((root, _)) = self.selected_instance() else { return };
        self.apply_overrides(InstanceOverrides { root: root.uuid(), overrides: prefab::overrides(root) });
    }

    /// Writes the overrides into the prefab's file, and updates its other instances.
    pub fn apply_overrides(&mut self, InstanceOverrides { root, overrides }: InstanceOverrides) {
        let Some(instance) = self.scene().entity(root).and_then(EntityRef::get::<PrefabInstance>) else { return };
        let title = quoted(&prefab_title(&instance.prefab));
        if overrides.is_empty() {
            return self.report_status(format!("This instance does not differ from {title}"));
        }
        let applied = self.with_library(|scene, library| {
            scene.entity(root).map_or(Ok(Vec::new()), |root| prefab::apply(root, &overrides, library))
        });
        match applied {
            Ok(edits) => {
                if self.apply_despite_locks("Apply to Prefab", edits).is_some() {
                    let what = count(overrides.len(), "override", "overrides");
                    self.report_status(format!("Saved {what} in the prefab {title}. Undo does not change its file"));
                }
                self.prefab_file_was_written();
            }
            Err(problems) => self.warn(format!("Nothing was applied to {title}: {}", cause_of(&problems))),
        }
    }

    /// Selects every instance of the prefabs that the selection is in.
    pub fn select_instances(&mut self) {
        let roots = self.selected().filter_map(EntityRef::prefab_roots());
        let paths: HashSet<&str> =
            roots.filter_map(|root| Some(root.get::<PrefabInstance>()?.prefab.as_str())).collect();
        let instances = self.scene().with::<PrefabInstance>().filter(|(_, it)| paths.contains(it.prefab.as_str()));
        let found: Vec<_> = instances.map(|(root, _)| root.uuid()).collect();
        self.report_status(format!("Selected {}", count(found.len(), "instance", "instances")));
        self.selection.set(found);
    }
}

/// The entities that are below none of the others, then those that are below one of them, and so on.
fn outermost_first(scene: &Scene, entities: Vec<EntityUuid>) -> Vec<Vec<EntityUuid>> {
    let entities: HashSet<EntityUuid> = entities.into_iter().collect();
    let mut rounds: Vec<Vec<EntityUuid>> = Vec::new();
    let mut next_rounds = HashMap::default();
    for entity in topmost(scene, entities.iter().copied()).into_iter().flat_map(EntityRef::subtree) {
        let mut round = entity.parent().and_then(|parent| next_rounds.get(&parent.slot()).copied()).unwrap_or(0);
        if entities.contains(&entity.uuid()) {
            rounds.resize(rounds.len().max(round + 1), Vec::new());
            rounds[round].push(entity.uuid());
            round += 1;
        }
        next_rounds.insert(entity.slot(), round);
    }
    rounds
}
