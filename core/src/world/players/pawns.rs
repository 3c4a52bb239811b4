//! Makes the pawn that a player is to have.

use super::table::PlayerCause;
use super::{Join, PawnKind, Player, PlayerError, PlayerId};
use crate::content::project::DefaultPawn;
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{Camera, Collider, Component, Flyer, Transform, Walker};
use crate::level::entity::Entity;
use crate::level::scene::EntityRef;
use crate::world::RuntimeWorld;

impl RuntimeWorld {
    /// Gives a player a new pawn at its start, as joining does. Call it after destroying one that has died.
    ///
    /// It returns `None`, and changes nothing, if neither the project nor the host names a pawn.
    pub fn spawn_pawn(&mut self, id: PlayerId) -> Result<Option<EntityUuid>, PlayerError> {
        self.player_row(id, PlayerCause::Possess)?;
        let Some(index) = self.players.index_of(id) else { return Ok(None) };
        let mut player = self.players.joined[index].clone();
        let Some(pawn) = self.make_pawn(&mut player)? else { return Ok(None) };
        self.players.joined[index].own_pawn = player.own_pawn;
        self.possess(id, pawn).map(|()| Some(pawn))
    }

    /// The same join, with what the project's settings add to it written in. A replay then needs no settings.
    pub(crate) fn settled_join(&self, join: Join) -> Join {
        let pawn_view = Some(self.wants_pawn_view(&join));
        let settled = Join { pawn_view, eye: join.eye, name: join.name.clone(), ..Join::default() };
        match self.pawn_wanted_by(&join) {
            DefaultPawn::None => Join { pawn: Some(PawnKind::None), ..settled },
            DefaultPawn::Fly => Join { pawn: Some(PawnKind::Fly), ..settled },
            DefaultPawn::Walk => Join { pawn: Some(PawnKind::Walk), ..settled },
            DefaultPawn::Entity(uuid) => Join { entity: Some(uuid), ..settled },
            DefaultPawn::Prefab(path) => Join { prefab: Some(path), ..settled },
        }
    }

    pub(super) fn pawn_wanted_by(&self, join: &Join) -> DefaultPawn {
        match (join.entity, &join.prefab, join.pawn) {
            (Some(uuid), ..) => DefaultPawn::Entity(uuid),
            (_, Some(path), _) => DefaultPawn::Prefab(path.clone()),
            (.., Some(PawnKind::None)) => DefaultPawn::None,
            (.., Some(PawnKind::Fly)) => DefaultPawn::Fly,
            (.., Some(PawnKind::Walk)) => DefaultPawn::Walk,
            (.., None) => self.project().map_or(DefaultPawn::None, |project| project.settings().pawn()),
        }
    }

    pub(super) fn wants_pawn_view(&self, join: &Join) -> bool {
        let by_settings = || self.project().is_some_and(|project| project.settings().views_pawn());
        join.pawn_view.unwrap_or_else(|| join.pawn.is_some() || by_settings())
    }

    pub(super) fn make_pawn(&mut self, player: &mut Player) -> Result<Option<EntityUuid>, PlayerError> {
        let components: Vec<Component> = match self.pawn_wanted_by(&player.join) {
            DefaultPawn::None => return Ok(None),
            DefaultPawn::Walk => vec![Camera::default().into(), Walker::default().into()],
            DefaultPawn::Fly => {
                let eye_height_m =
                    if self.start_of(player).is_for_feet() { Walker::default().eye_height_m } else { 0.0 };
                vec![Camera::default().into(), Flyer { eye_height_m, ..Flyer::default() }.into()]
            }
            DefaultPawn::Entity(uuid) => {
                let is_taken = self.players().iter().any(|other| other.pawn == Some(uuid));
                if self.entity(uuid).is_some() && !is_taken {
                    return self.take_over(player, uuid).map(Some);
                }
                self.components_like(uuid).ok_or(PlayerError::UnfitPawn(uuid))?
            }
            DefaultPawn::Prefab(path) => {
                let root = self.spawn_prefab_with(&path, fit_to_be_pawn)?;
                return Ok(Some(self.adopt(player, self.find(root)?.uuid())));
            }
        };
        let mut entity = self.new_entity("Player");
        entity.components.extend(components);
        let uuid = entity.uuid;
        self.spawn(entity)?;
        Ok(Some(self.adopt(player, uuid)))
    }

    /// Makes an entity that was just spawned the player's own pawn.
    fn adopt(&mut self, player: &mut Player, pawn: EntityUuid) -> EntityUuid {
        player.own_pawn = Some(pawn);
        self.move_to_start(player, pawn);
        pawn
    }

    /// Readies an entity of the level to be a pawn. It flies, unless it has a Walker.
    fn take_over(&mut self, player: &Player, uuid: EntityUuid) -> Result<EntityUuid, PlayerError> {
        let entity = self.find(uuid)?;
        if entity.get::<Transform>().is_none() || entity.get::<Camera>().is_none() {
            return Err(PlayerError::UnfitPawn(uuid));
        }
        if entity.get::<Walker>().is_none() && entity.get::<Flyer>().is_none() {
            self.insert(uuid, Flyer::default())?;
        }
        if player.join.eye.is_some() {
            self.move_to_start(player, uuid);
        }
        Ok(uuid)
    }

    /// The entity as this level has it, or else as the last level that had it did.
    pub(super) fn authored_pawn(&self, uuid: EntityUuid) -> Option<Entity> {
        let earlier = || self.players.earlier_pawn.as_deref().filter(|entity| entity.uuid == uuid).cloned();
        self.origin.entity(uuid).map(EntityRef::to_entity).or_else(earlier)
    }

    /// What makes a pawn like the level's own, for when that one is taken or gone.
    fn components_like(&self, uuid: EntityUuid) -> Option<Vec<Component>> {
        let model = self.authored_pawn(uuid)?;
        let movement = match model.get::<Walker>() {
            Some(walker) => walker.clone().into(),
            None => model.get::<Flyer>().cloned().unwrap_or_default().into(),
        };
        let collider = model.get::<Collider>().cloned().map(Component::from);
        Some([model.get::<Camera>()?.clone().into(), movement].into_iter().chain(collider).collect())
    }
}

/// Gives a prefab's root what it lacks to be a pawn. It walks, unless it has a Flyer.
fn fit_to_be_pawn(root: &mut Entity) {
    if root.get::<Camera>().is_none() {
        root.set(Camera::default());
    }
    if root.get::<Walker>().is_none() && root.get::<Flyer>().is_none() {
        root.set(Walker::default());
    }
}
