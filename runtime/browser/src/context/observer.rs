//! How a higher layer follows a context without the context knowing it.

use std::any::Any;
use std::sync::Arc;

use super::{Shared, World};
use crate::interceptor::{Paused, Watcher};
use crate::protocol::{CdpSession, Event, TargetInfo};

/// Its methods are called while events are applied, with the state unlocked, and must not block.
pub(crate) trait Observer: Send + Sync {
    /// JavaScript that runs after the page scripts, in their scope.
    fn script(&self) -> String;

    /// Sets up a tab, frame or worker that is still paused. It must enable network events.
    fn attached(
        &self,
        context: &Shared,
        parent: &CdpSession,
        own: &CdpSession,
        target: &TargetInfo,
    );

    /// Called for each event, after it has been applied to the state.
    fn event(&self, context: &Arc<Shared>, event: &Event<'_>);

    /// Called before the interceptor judges a request. The watchers follow it if it is sent.
    fn request(&self, _context: &Shared, _request: &Paused) -> Vec<Box<dyn Watcher>> {
        Vec::new()
    }

    /// Called for each WebSocket message that a page sends.
    fn message(&self, context: &Shared, message: &Paused);

    /// Whether it needs the page script that reports input and WebSocket messages.
    fn follows_input(&self) -> bool {
        true
    }

    /// Called once a step may act on an element, just before its input.
    fn before_input(&self, _context: &Shared, _world: &World, _element: (&'static str, usize)) {}
}

/// The observer's own state. It is part of the context's, so that one lock and one wait cover both.
#[derive(Default)]
pub(crate) struct ObserverState(Option<Box<dyn Any + Send>>);

impl ObserverState {
    pub fn get<T: Any + Default + Send>(&mut self) -> &mut T {
        let state = self.0.get_or_insert_with(|| Box::new(T::default()));
        state.downcast_mut().expect("a context has one observer, with one type of state")
    }
}
