//! One action, from the events that it raises to the effects that they have.

use super::state::{Epoch, Link, Notice, Player, Request, State};
use super::{Action, Arrival, Fault, Firing, Refusal, client, server};

/// An action under way.
pub(super) struct Turn<'a> {
    state: &'a mut State,
    fault: Option<Fault>,
    firings: Vec<Firing>,
    /// The player that the event is about: the one that a hello resumes, or that `Joined` names.
    player: Option<Player>,
}

impl<'a> Turn<'a> {
    pub fn take(state: &'a mut State, action: Action, fault: Option<Fault>) -> Vec<Firing> {
        let mut turn = Self { state, fault, firings: Vec::new(), player: None };
        turn.act(action);
        turn.state.tidy();
        turn.firings
    }

    fn planted(&self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::NewWorld => {
                self.state.world = Some(self.state.worlds);
                self.state.worlds += 1;
                self.fire_everywhere(server::Event::NewWorld);
            }
            Action::Stop => {
                self.state.world = None;
                self.state.players.clear();
                self.fire_everywhere(server::Event::WorldEnded);
            }
            Action::Kick(link) => {
                self.state.kicked = true;
                self.fire_server(link, server::Event::Dismiss);
            }
            Action::Overdue(link) => self.fire_server(link, server::Event::Overdue),
            Action::Lose(link) => self.fire_server(link, server::Event::Lost),
            Action::Request { link, arrival, fits } => {
                let request = arrive(&mut self.state.links[link].requests, arrival, &mut self.state.mishaps);
                self.hear_request(link, request, fits);
            }
            Action::Forge(link, request) => {
                self.state.mishaps += 1;
                self.hear_request(link, request, true);
            }
            Action::Input { link, epoch, is_message, is_forged } => {
                self.state.mishaps += u8::from(is_forged);
                let event = if is_message { server::Event::Message } else { server::Event::Input };
                self.fire_server_for(link, epoch, event);
            }
            Action::Connect => {
                self.state.client.link = Some(self.state.links.len());
                self.state.links.push(Link::new(self.state.client.ticket));
                self.fire_client(client::Event::Connected);
            }
            Action::Notice(arrival) => {
                let link = self.state.client.link.expect("only a linked client is sent anything");
                let notice = arrive(&mut self.state.links[link].notices, arrival, &mut self.state.mishaps);
                self.hear_notice(notice);
            }
            Action::Update(epoch) => self.fire_client_for(epoch, client::Event::Update),
            Action::FinishLoad { works: true } => self.fire_client(client::Event::Loaded),
            Action::FinishLoad { works: false } => self.fire_client(client::Event::LoadFailed),
            Action::Silence => {
                let can_return = self.state.client.phase.is_linked() && self.state.client.ticket.is_some();
                self.fire_client(if can_return { client::Event::Interrupted } else { client::Event::Lost });
            }
            Action::Fail => self.fire_client(client::Event::Lost),
            Action::Leave => self.fire_client(client::Event::Leave),
        }
    }

    fn hear_request(&mut self, link: usize, request: Request, fits: bool) {
        match request {
            Request::Hello => {
                let event = self.judge_hello(link, fits);
                self.fire_server(link, event);
            }
            Request::Ready(epoch) if fits => self.fire_server_for(link, epoch, server::Event::Ready),
            Request::Ready(epoch) | Request::Unfit(epoch) => {
                self.fire_server_for(link, epoch, server::Event::ReadyUnfit);
            }
        }
    }

    /// Says which kind of hello this is. One that will be welcome first supersedes the client's other connection.
    fn judge_hello(&mut self, link: usize, fits: bool) -> server::Event {
        let pass = self.state.links[link].pass.filter(|_| !self.planted(Fault::TicketIsIgnored));
        let is_withdrawn = pass.is_some() && self.state.kicked && !self.planted(Fault::KickLeavesTheTicket);
        if !fits || is_withdrawn {
            return server::Event::HelloUnfit;
        }
        let is_first = self.state.links[link].phase == server::Phase::Greeting;
        let earlier = self.state.links.iter().position(|it| is_first && it.phase.is_greeted() && it.pass == pass);
        if let Some(earlier) = earlier {
            self.player = self.state.links[earlier].player;
            if self.player.is_some() || !self.planted(Fault::OnlyPlayersAreSuperseded) {
                self.fire_server(earlier, server::Event::Superseded);
            }
        }
        match (self.player, self.state.world) {
            (Some(_), _) => server::Event::HelloResuming,
            (None, Some(_)) => server::Event::Hello,
            (None, None) => server::Event::HelloWithoutWorld,
        }
    }

    fn hear_notice(&mut self, notice: Notice) {
        match notice {
            Notice::Ticket(pass) => self.state.client.ticket = Some(pass),
            Notice::Level(epoch) => {
                self.state.client.epoch = Some(epoch);
                self.fire_client(client::Event::Level);
            }
            Notice::NoWorld => {
                self.state.client.epoch = None;
                self.fire_client(client::Event::NoWorld);
            }
            Notice::Joined(epoch, player) => {
                self.player = player;
                self.fire_client_for(epoch, client::Event::Joined);
            }
            Notice::Goodbye => self.fire_client(client::Event::Goodbye),
        }
    }

    fn fire_everywhere(&mut self, event: server::Event) {
        for link in 0..self.state.links.len() {
            self.fire_server(link, event);
        }
    }

    fn fire_server_for(&mut self, link: usize, epoch: Epoch, event: server::Event) {
        let is_current = self.state.links[link].epoch == Some(epoch) || self.planted(Fault::ServerIgnoresEpochs);
        self.fire_server(link, if is_current { event } else { server::Event::Stale });
    }

    fn fire_client_for(&mut self, epoch: Epoch, event: client::Event) {
        let is_current = self.state.client.epoch == Some(epoch) || self.planted(Fault::ClientIgnoresEpochs);
        self.fire_client(if is_current { event } else { client::Event::Stale });
    }

    fn fire_server(&mut self, link: usize, event: server::Event) {
        let decision = server::decide(self.state.links[link].phase, event, self.fault);
        self.firings.push(Firing::Server(link, event, decision.clone()));
        match decision {
            Ok((phase, effects)) => {
                self.state.links[link].phase = phase;
                effects.into_iter().for_each(|effect| self.serve(link, effect));
            }
            Err(Refusal::OutOfTurn) if !self.planted(Fault::BrokenRuleIsForgiven) => {
                self.fire_server(link, server::Event::Dismiss);
            }
            Err(_) => {}
        }
    }

    fn fire_client(&mut self, event: client::Event) {
        let decision = client::decide(self.state.client.phase, event, self.fault);
        self.firings.push(Firing::Client(event, decision.clone()));
        if let Ok((phase, effects)) = decision {
            self.state.client.phase = phase;
            effects.into_iter().for_each(|effect| self.obey(effect));
        }
    }

    fn serve(&mut self, at: usize, effect: server::Effect) {
        use server::Effect::*;
        let State { world, players, links, .. } = self.state;
        let link = &mut links[at];
        match effect {
            SendTicket => {
                let pass = link.pass.filter(|_| self.fault != Some(Fault::TicketChanges)).unwrap_or(at);
                link.pass = Some(pass);
                link.notices.push(Notice::Ticket(pass));
            }
            SendLevel => {
                link.epoch = *world;
                link.notices.extend(world.map(Notice::Level));
            }
            SendNoWorld => {
                link.epoch.take_if(|_| self.fault != Some(Fault::NoWorldKeepsTheEpoch));
                link.notices.push(Notice::NoWorld);
            }
            SendJoined => link.notices.extend(link.epoch.map(|epoch| Notice::Joined(epoch, link.player))),
            SendGoodbye => link.notices.push(Notice::Goodbye),
            JoinPlayer => {
                link.player = Some(players.last().map_or(0, |last| last + 1));
                players.extend(link.player);
            }
            TakePlayer => link.player = self.player,
            ForgetPlayer => link.player = None,
            RemovePlayer => {
                let player = link.player.take();
                players.retain(|&other| Some(other) != player);
            }
            BeginReplication => {
                link.replicates = true;
                note(&mut link.updates, link.epoch);
            }
            EndReplication => link.replicates = false,
            // These show in the answer, and change nothing that the model keeps.
            QueueInput | DeliverMessage | CloseTransport => {}
        }
    }

    fn obey(&mut self, effect: client::Effect) {
        use client::Effect::*;
        let State { client, links, .. } = self.state;
        // A client that is still dialling can only close, and has nothing to close.
        let Some(link) = client.link.map(|at| &mut links[at]) else { return };
        match effect {
            SendHello => link.requests.push(Request::Hello),
            LoadLevel => client.load = client.epoch,
            DropWorld => (client.load, client.world, client.player) = (None, None, None),
            ReplaceWorld => (client.world, client.player) = (client.load.take(), None),
            SendReady => link.requests.extend(client.epoch.map(Request::Ready)),
            SendUnfit => link.requests.extend(client.epoch.map(Request::Unfit)),
            TakePlayer => {
                client.player = self.player;
                note(&mut link.inputs, client.world);
            }
            ApplyUpdate => {}
            Redial | CloseTransport => (client.link, client.load, client.epoch) = (None, None, None),
        }
    }
}

/// Takes a control message from those on their way.
fn arrive<T: Copy>(queue: &mut Vec<T>, arrival: Arrival, mishaps: &mut u8) -> T {
    *mishaps += u8::from(arrival != Arrival::InOrder);
    match arrival {
        Arrival::InOrder => queue.remove(0),
        Arrival::Twice => {
            queue.rotate_left(1);
            queue[queue.len() - 1]
        }
        Arrival::Early => queue.remove(1),
    }
}

fn note(epochs: &mut Vec<Epoch>, epoch: Option<Epoch>) {
    let new = epoch.filter(|epoch| !epochs.contains(epoch));
    epochs.extend(new);
}
