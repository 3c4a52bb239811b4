//! A real world in which players act as the model says, and all that a game can see of them.

use jarvig_core::component::{Camera, Flyer, PlayerStart, Transform, Walker};
use jarvig_core::glam::{DVec2, DVec3, dvec3};
use jarvig_core::internal::player::PlayerRow;
use jarvig_core::{
    Entity, EntityUuid, Input, Join, LevelDocument, PawnKind, PlayerError, PlayerEvent, PlayerId, RuntimeWorld,
};
use jarvig_spec::Step;
use jarvig_spec::player::{ACTORS, Action, Actor, Effect, Player, Role, State};

use crate::harness::{Verdict, agree, require};

/// Far from the start, and still above the level's ground.
const AWAY: DVec3 = dvec3(15.0, 0.0, 0.0);

pub struct Stage {
    world: RuntimeWorld,
    seats: Vec<Seat>,
    /// What the game should have been told since the last step.
    announced: Vec<PlayerEvent>,
    /// The level's own entities.
    scenery: usize,
}

/// One of the model's players.
#[derive(Clone, Copy)]
struct Seat {
    /// While it is absent, this is an id that has left or was never given.
    id: PlayerId,
    actors: [Option<EntityUuid>; 2],
}

impl Stage {
    pub fn new(players: usize, table: &'static [PlayerRow]) -> Self {
        let mut world = LevelDocument::lit("Stage").instantiate();
        world.set_player_table(table);
        world.spawn(Entity::new("Start").with(PlayerStart::default())).unwrap();
        let seats = vec![Seat { id: PlayerId(0), actors: [None; 2] }; players];
        Self { scenery: world.entity_count(), world, seats, announced: Vec::new() }
    }

    pub fn act(&mut self, seat: usize, step: &Step<Player>) -> Verdict {
        let Seat { id, actors } = self.seats[seat];
        let pawn = step.before.pawn.and_then(|actor| actors[actor as usize]);
        let effects = step.answer.as_deref().unwrap_or_default();
        let outcome = match step.action {
            // No call can say these, so the model must refuse them.
            Action::Join if step.before.role != Role::Absent => return require(step.answer.is_err(), "joined twice"),
            Action::DestroyPawn if pawn.is_none() => return require(step.answer.is_err(), "no pawn was destroyed"),

            Action::Join => self.join(seat),
            Action::Spawn(actor) => self.world.spawn_pawn(id).map(|it| self.seats[seat].actors[actor as usize] = it),
            Action::Possess(actor) => self.possess(seat, actor, step),
            Action::Release => self.world.release(id),
            Action::Eject => self.world.eject(id),
            Action::Return => self.world.return_to_pawn(id),
            Action::DestroyPawn => self.world.destroy(pawn.unwrap()).map_err(PlayerError::from),
            Action::Respawn => self.respawn(id, pawn, effects)?,
            Action::Step { held } => self.step(id, held),
            Action::View { pawn_camera } => return self.compare_view(id, pawn, pawn_camera, effects),
            Action::Leave => self.world.leave(id),
        };
        let id = self.seats[seat].id;
        self.announced.extend(effects.iter().filter_map(|effect| match effect {
            Effect::AnnounceJoin => Some(PlayerEvent::Joined(id)),
            Effect::AnnounceRespawn => Some(PlayerEvent::Respawned(id)),
            Effect::AnnounceLeave => Some(PlayerEvent::Left(id)),
            _ => None,
        }));
        let refusal = outcome.err().map(|error| match error {
            PlayerError::Refused(refusal) => format!("{refusal:?}"),
            other => other.to_string(),
        });
        agree("the refusal", refusal, step.answer.as_ref().err().map(|refusal| format!("{refusal:?}")))
    }

    /// Only a player that joins with a kind of pawn can be given one later. So the first one is destroyed again.
    fn join(&mut self, seat: usize) -> Result<(), PlayerError> {
        let id = self.world.join(Join::default().pawn([PawnKind::Walk, PawnKind::Fly][seat % 2]))?;
        self.seats[seat].id = id;
        let pawn = self.world.player(id).and_then(|player| player.pawn());
        Ok(pawn.map_or(Ok(()), |pawn| self.world.destroy(pawn))?)
    }

    fn possess(&mut self, seat: usize, actor: Actor, step: &Step<Player>) -> Result<(), PlayerError> {
        let Seat { id, actors } = &mut self.seats[seat];
        if step.before.entity(actor).is_none() && step.after.entity(actor).is_some() {
            let entity = self.world.new_entity("Given").with(Transform::at(-AWAY)).with(Camera::default());
            actors[actor as usize] = Some(entity.uuid);
            self.world.spawn(match actor {
                Actor::First => entity.with(Flyer::default()),
                Actor::Second => entity.with(Walker::default()),
            })?;
        }
        let exists = |uuid: &EntityUuid| self.world.entity(*uuid).is_some();
        let entity = actors[actor as usize].filter(exists).or(self.world.settings().startup_camera);
        self.world.possess(*id, entity.unwrap())
    }

    fn respawn(
        &mut self,
        id: PlayerId,
        pawn: Option<EntityUuid>,
        effects: &[Effect],
    ) -> Result<Result<(), PlayerError>, String> {
        if let Some(pawn) = pawn {
            self.world.update(pawn, |it: &mut Transform| it.translation = AWAY).map_err(|error| error.to_string())?;
        }
        let outcome = self.world.respawn(id);
        let is_back = pawn.and_then(|pawn| self.world.entity(pawn)).is_some_and(|it| it.pose().position.length() < 3.0);
        agree("whether the pawn is at its start", is_back, effects.contains(&Effect::MoveToStart))?;
        Ok(outcome)
    }

    fn step(&mut self, id: PlayerId, held: bool) -> Result<(), PlayerError> {
        let outcome =
            self.world.set_input(id, Input::default().with("Move", if held { DVec2::Y } else { DVec2::ZERO }));
        self.world.finish_step();
        self.announced.clear();
        outcome
    }

    fn compare_view(&mut self, id: PlayerId, pawn: Option<EntityUuid>, enabled: bool, effects: &[Effect]) -> Verdict {
        if let Some(pawn) = pawn {
            self.world.update(pawn, |it: &mut Camera| it.enabled = enabled).map_err(|error| error.to_string())?;
        }
        let expected = match effects {
            [Effect::ViewPawn] => pawn,
            [Effect::ViewLevel] => self.world.settings().startup_camera,
            _ => None,
        };
        agree("the view", self.world.view(id).map(|view| view.uuid), expected)
    }

    /// `states` has one for each seat.
    pub fn compare(&self, states: &[State]) -> Verdict {
        self.seats.iter().zip(states).try_for_each(|(seat, state)| self.compare_seat(seat, state))?;
        let seats = self.seats.iter().zip(states);
        let mut joined: Vec<_> = seats.filter(|(_, state)| state.role != Role::Absent).map(|(it, _)| it.id).collect();
        joined.sort();
        agree("the players", self.world.players().iter().map(|player| player.id()).collect(), joined)?;
        let actors = states.iter().flat_map(|state| state.entities).flatten().count();
        agree("the number of entities", self.world.entity_count(), self.scenery + actors)?;
        agree("the events", self.world.player_events(), &self.announced)
    }

    fn compare_seat(&self, seat: &Seat, state: &State) -> Verdict {
        let player = self.world.player(seat.id);
        let role = player.map_or(Role::Absent, |player| match player.pawn() {
            _ if player.is_ejected() => Role::Ejected,
            Some(_) => Role::Possessing,
            None => Role::Spectating,
        });
        agree("the role", role, state.role)?;
        agree("the pawn", player.and_then(|it| it.pawn()), state.pawn.and_then(|actor| seat.actors[actor as usize]))?;
        agree("the latched input", player.is_some_and(|it| it.input().held("Move")), state.latched)?;
        ACTORS.into_iter().try_for_each(|actor| {
            let moving = seat.actors[actor as usize].and_then(|uuid| self.world.entity(uuid)).and_then(|entity| {
                let walker = entity.get::<Walker>().map(|it| it.wish_velocity);
                Some(walker.or_else(|| Some(entity.get::<Flyer>()?.wish_velocity))? != DVec3::ZERO)
            });
            agree("whether an actor exists and moves", moving, state.entity(actor).map(|it| it.moving))
        })
    }
}
