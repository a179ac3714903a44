//! The relay: the proof that it is used, its listeners, and the local network behind it.

mod listeners;
mod local_network;
mod proof;
