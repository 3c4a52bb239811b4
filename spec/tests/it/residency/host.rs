//! A real authored world, application and `Residency`, wired up as in the editor, following the residency model.

use std::rc::Rc;

use jarvig_core::internal::residency::{
    RESIDENCY_TABLE, Residency, ResidencyRefusal, ResidencyRow, ResourceClass, Ticket, WorldResources,
};
use jarvig_core::internal::snapshot::MeshId;
use jarvig_core::{LifecycleError, RenderSceneSnapshot, SceneWorld};
use jarvig_spec::residency::{self as model, Action, Answer, Class, Owner, Shape, State};

use super::actors::{Actors, find};
use super::gpu::{PretendGpu, core_class};
use crate::harness::{Subject, Verdict, agree, require};
use crate::lifecycle::application::{App, ObedientGame};

type Step = jarvig_spec::Step<model::Residency>;

/// A host that tells the renderer at once when a world is replaced or play stops.
pub type AttentiveHost = Host<true>;
/// A host that never does, so that the renderer must find out from the next snapshot.
pub type SilentHost = Host<false>;
/// A silent host whose meshes are all derived, and come and go as cutters are made, moved and deleted.
pub type CuttingHost = Host<false, true>;

pub struct Host<const ANNOUNCES: bool, const CUTS: bool = false> {
    pub app: App,
    authored: SceneWorld,
    residency: Residency<PretendGpu>,
    device: Rc<()>,
    snapshot: Option<RenderSceneSnapshot>,
    /// The worker's unanswered requests, oldest first.
    tickets: Vec<(Owner, Ticket)>,
    /// Whether the last frame was of a play that the renderer has not been told is over.
    drew_play: bool,
    /// Whether something has ended that the renderer cannot know of yet.
    untold: bool,
}

impl<const ANNOUNCES: bool, const CUTS: bool> Subject for Host<ANNOUNCES, CUTS> {
    type Model = model::Residency;
    type Table = &'static [ResidencyRow];
    const TABLE: Self::Table = RESIDENCY_TABLE;

    fn new(_: &State, table: Self::Table) -> Self {
        Self {
            app: App::new(ObedientGame::default()),
            authored: SceneWorld::new_session(),
            residency: Residency::with_table(table),
            device: Rc::default(),
            snapshot: None,
            tickets: Vec::new(),
            drew_play: false,
            untold: false,
        }
    }

    fn follow(&mut self, step: &Step) -> Verdict {
        match step.action {
            Action::Play => self.load_authored().and_then(|()| self.start_play()).unwrap(),
            Action::Stop => self.app.stop().unwrap(),
            _ => {}
        }
        self.follow_in_scene(step)
    }
}

impl<const ANNOUNCES: bool, const CUTS: bool> Host<ANNOUNCES, CUTS> {
    const ACTORS: Actors = if CUTS { Actors::Cut } else { Actors::Plain };

    pub fn load_authored(&mut self) -> Result<(), LifecycleError> {
        self.app.load(self.authored.to_document())
    }

    pub fn start_play(&mut self) -> Result<(), LifecycleError> {
        self.app.start_play(&mut self.authored)
    }

    /// Follows a step, once the application has been started or stopped for it.
    pub fn follow_in_scene(&mut self, step: &Step) -> Verdict {
        match step.action {
            Action::Replace => self.replace()?,
            Action::Create(shape) => {
                _ = self.authored.apply("Create", Self::ACTORS.add(&self.authored, shape)).unwrap()
            }
            Action::Delete(shape) => {
                _ = self.authored.apply("Delete", [Self::ACTORS.remove(&self.authored, shape)]).unwrap()
            }
            Action::Undo => assert!(self.authored.undo()),
            Action::Play => {}
            Action::Spawn(shape) => {
                let world = self.app.world_mut().unwrap();
                world.apply(Self::ACTORS.add(world, shape)).unwrap();
            }
            Action::Destroy(shape) => {
                let world = self.app.world_mut().unwrap();
                world.apply([Self::ACTORS.remove(world, shape)]).unwrap();
            }
            Action::Stop if ANNOUNCES => self.announce_stop(&step.before)?,
            Action::Stop => self.untold = true,
            Action::Frame => self.frame(step)?,
            Action::DropSnapshot => {
                self.snapshot = None;
                agree("dropping a snapshot", self.residency.drop_snapshot(), Ok(()))?;
            }
            Action::Evict(shape) => self.evict(shape)?,
            Action::UseTools => self.residency.resources_mut().ok_or("nothing is resident")?.hold(Class::OF_TOOLS),
            Action::Request => self.request(&step.answer)?,
            Action::Deliver(owner) => self.deliver(owner, &step.answer)?,
        }
        self.compare(&step.after)
    }

    fn replace(&mut self) -> Verdict {
        self.authored = SceneWorld::new_session();
        self.tickets.iter_mut().for_each(|(owner, _)| *owner = Owner::Former);
        self.untold = !ANNOUNCES;
        if ANNOUNCES { agree("replacing", self.residency.replace_world(), Ok(())) } else { Ok(()) }
    }

    /// A play that was never drawn is one that the renderer never heard of.
    fn announce_stop(&mut self, state: &State) -> Verdict {
        let refusal = if has_drawn(state) { ResidencyRefusal::NotPlaying } else { ResidencyRefusal::NoWorld };
        let expected = if std::mem::take(&mut self.drew_play) { Ok(()) } else { Err(refusal) };
        agree("stopping play", self.residency.stop_play(), expected)
    }

    fn frame(&mut self, step: &Step) -> Verdict {
        let snapshot = self.app.extract().unwrap_or_else(|| self.authored.extract());
        let gpu = self.residency.present(&snapshot, || PretendGpu::on(&self.device)).map_err(|it| it.to_string())?;
        gpu.hold(Class::OF_A_FRAME);
        if gpu.classes.remove(&ResourceClass::PendingUploads) {
            gpu.hold([Class::EinsteinChunks]);
        }

        let Answer::Drawn { picture, uploaded } = &step.answer else { unreachable!("a frame is always drawn") };
        let scene = self.app.world().map_or(&*self.authored, |world| world);
        let drawn = step.after.shown().keys().map(|&shape| {
            let instance =
                snapshot.instances(snapshot.slot_of(find(scene, shape).uuid())?).into_iter().flatten().next()?;
            gpu.buffers.get(&instance.mesh).copied()
        });
        agree("the picture", drawn.collect::<Vec<_>>(), picture.iter().copied().map(Some).collect())?;
        let instances = snapshot.slots().flat_map(|slot| snapshot.instances(slot)).flatten();
        agree("the number of instances", instances.count(), picture.len())?;
        // The core may upload less than the model, by giving a mesh its old id when it comes back.
        require(gpu.uploaded.drain(..).all(|shape| uploaded.contains(&shape)), "a resident mesh was uploaded again")?;

        (self.drew_play, self.untold, self.snapshot) = (step.after.play.is_some(), false, Some(snapshot));
        Ok(())
    }

    fn evict(&mut self, shape: Shape) -> Verdict {
        let buffers = &self.residency.resources().ok_or("nothing is resident")?.buffers;
        let (&id, _) = buffers.iter().find(|&(_, &held)| held == shape).ok_or("the mesh is not resident")?;
        agree("evicting", self.residency.evict(id), Ok(()))
    }

    fn request(&mut self, answer: &Answer) -> Verdict {
        let ticket = self.residency.begin_request();
        self.tickets.extend(ticket.map(|ticket| (Owner::Current, ticket)));
        agree("the request", ticket.err(), (*answer == Answer::Busy).then_some(ResidencyRefusal::RequestInFlight))
    }

    /// To the model, the requests of all former worlds are one. Here each is answered.
    fn deliver(&mut self, owner: Owner, answer: &Answer) -> Verdict {
        for (_, ticket) in self.tickets.extract_if(.., |(asker, _)| *asker == owner) {
            let result = self.residency.finish_request(ticket).map(|gpu| gpu.hold([Class::PendingUploads]));
            // Until it learns of a replacement, the renderer rightly takes the result, to drop it with the old world.
            if owner == Owner::Current || !self.untold {
                agree(
                    "the result",
                    result.err(),
                    (*answer == Answer::Dropped).then_some(ResidencyRefusal::ResultIsLate),
                )?;
            }
        }
        Ok(())
    }

    pub fn compare(&mut self, state: &State) -> Verdict {
        if self.untold {
            return Ok(());
        }
        agree("worlds with live resources", Rc::strong_count(&self.device) - 1, has_drawn(state).into())?;
        let gpu = self.residency.resources();
        let resident = sorted(gpu.iter().flat_map(|gpu| gpu.buffers.values().copied()));
        agree("the resident meshes", resident, sorted(state.buffers.values().map(|buffer| buffer.shape)))?;
        for class in Class::ALL {
            let held = match core_class(class) {
                Some(class) => gpu.is_some_and(|gpu| gpu.count(class) > 0),
                None => self.residency.request_in_flight(),
            };
            agree("residency", (class, held), (class, state.holds(class)))?;
        }
        if !has_drawn(state) {
            agree("evicting from no world", self.residency.evict(MeshId(1)), Err(ResidencyRefusal::NoWorld))?;
            agree("a request for no world", self.residency.begin_request(), Err(ResidencyRefusal::NoWorld))?;
        }
        Ok(())
    }
}

fn has_drawn(state: &State) -> bool {
    state.holds(Class::PackedScene)
}

fn sorted(shapes: impl Iterator<Item = Shape>) -> Vec<Shape> {
    let mut shapes: Vec<_> = shapes.collect();
    shapes.sort();
    shapes
}
