//! The server's `--listen`: its socket, and the [`NetServer`] that serves players on it.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::time::Duration;

use super::run::Run;
use crate::format::problem::{Problem, Problems};
use crate::game::action::{Action, ActionError};
use crate::game::application::{Game, GameApplication};
use crate::game::network::transport::{Access, Key, Socket, bind_udp};
use crate::game::network::{Host, NetServer, ServerSettings};
use crate::task::lock;

/// A socket that waits for the level, and perhaps for Agones to say what its public address is.
pub struct BoundSocket {
    socket: Box<dyn Socket>,
    address: SocketAddr,
    access: Access,
    game_id: String,
}

impl<G: Game> Run<'_, G> {
    /// Reads the key and binds the socket, if the options ask for one.
    pub fn bind(&mut self, game_id: String) -> Result<(), Problems> {
        let Some(wanted) = self.options.listen else { return Ok(()) };
        let access = self.options.key.as_deref().map(Key::read).transpose()?.map_or(Access::Open, Access::Key);
        let (socket, address) = bind_udp(wanted).map_err(|cause| cannot_listen("--listen", wanted, &cause))?;
        self.status.addresses.push(("listen", address));
        self.bound = Some(BoundSocket { socket, address, access, game_id });
        Ok(())
    }

    /// Begins to serve the bound socket, if its public address is known by now.
    pub fn open_network(&mut self) {
        let Some(public_address) = self.public_address() else { return };
        let Some(BoundSocket { socket, address, access, game_id }) = self.bound.take() else { return };
        let mut settings = ServerSettings::new(access, public_address);
        settings.max_players = self.options.max_players as usize;
        settings.game_id = game_id;
        settings.join = self.options.join();
        settings.bytes_per_second = self.options.client_rate;
        *lock(&self.services.network) = Some(NetServer::new(socket, settings, self.services.clock.now()));
        self.with_network(|network, run, now| network.prepare(run, now));
        self.restart_pacing();
        self.status.addresses.push(("public_address", public_address));
        let (access, max_players) = (if self.options.open { "open" } else { "key" }, self.options.max_players);
        tracing::info!(%address, %public_address, access, max_players, "listening for players");
    }

    fn public_address(&self) -> Option<SocketAddr> {
        let bound = self.bound.as_ref()?;
        self.options.public_address.or_else(|| match self.services.agones.get() {
            Some(agones) => agones.public_address(),
            None => Some(bound.address),
        })
    }

    /// Calls `work` with the time, if players are being served.
    pub fn with_network<T>(&mut self, work: impl FnOnce(&mut NetServer, &mut Self, Duration) -> T) -> Option<T> {
        self.options.listen?;
        let services = self.services;
        lock(&services.network).as_mut().map(|network| work(network, self, services.clock.now()))
    }
}

impl<G: Game> Host for Run<'_, G> {
    type Game = G;

    fn application(&mut self) -> &mut GameApplication<G> {
        &mut self.application
    }

    /// The network logs what it does itself.
    fn perform(&mut self, action: &Action) -> Result<(), ActionError> {
        self.perform_and_record(action).map(drop)
    }
}

/// Why the address that was given to `flag` could not be bound.
pub fn cannot_listen(flag: &str, address: SocketAddr, cause: &io::Error) -> Problems {
    let mut problem = Problem::error(format!("cannot listen on {address}, for {flag}: {cause}"));
    let help = match cause.kind() {
        ErrorKind::AddrInUse => Some("another program has that port; stop it, or give port 0 for any that is free"),
        ErrorKind::AddrNotAvailable => Some("that is not an address of this machine; 0.0.0.0 stands for all of them"),
        ErrorKind::PermissionDenied => Some("ports below 1024 need privileges; choose a higher one"),
        _ => None,
    };
    problem.help = help.map(Into::into);
    problem.into()
}
