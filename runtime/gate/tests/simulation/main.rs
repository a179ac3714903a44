//! Drives the gate and the seal with a model macro, page, person, browser and server.
//!
//! Any of them may move next. Each move is checked against what the model knows to be true:
//! nothing leaves without authority and a synced intent, nothing ticketed leaves twice, "not sent"
//! is true, and a run that succeeds has made its writes.

mod network;
mod requests;
mod reuse;
mod scenario;
mod steps;
mod world;

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use refrain_gate::{Mode, Protocol};
use scenario::{Kind, Scenario, Step, StepKind};
use world::{Move, World};

/// Visits every state that the scenario can reach.
fn explore(scenario: Scenario) {
    let start = World::new(Rc::new(scenario));
    let (mut seen, mut open) = (HashSet::from([start.fingerprint()]), vec![start]);
    let mut endings = BTreeMap::new();
    while let Some(world) = open.pop() {
        let moves = world.moves();
        if moves.iter().all(Move::is_fault) {
            *endings.entry(world.ending()).or_insert(0) += 1;
        }
        for one in moves {
            let mut next = world.clone();
            next.make(one);
            if seen.insert(next.fingerprint()) {
                open.push(next);
            }
        }
    }
    println!("{} states, with the endings {endings:?}", seen.len());
    assert!(endings.contains_key("success"), "no order of events lets the run succeed");
}

fn one_step(kind: StepKind, requests: &[Kind], faults: u8) -> Scenario {
    Scenario { steps: vec![Step { kind, requests: requests.into() }], faults, ..Default::default() }
}

#[test]
fn every_order_of_a_write_and_its_resends() {
    for (protocol, is_http2) in [
        (Protocol::Http1, false),
        (Protocol::Http2, true),
        (Protocol::Unknown, false),
        (Protocol::Unknown, true),
    ] {
        for is_large in [false, true] {
            let scenario = one_step(StepKind::Pass, &[Kind::Draft], 2);
            explore(Scenario { protocol, is_http2, is_large, ..scenario });
        }
    }
}

#[test]
fn every_order_of_a_write_beside_a_read() {
    for (protocol, is_http2) in [(Protocol::Http1, false), (Protocol::Http2, true)] {
        let scenario = one_step(StepKind::Pass, &[Kind::Read, Kind::Draft], 1);
        explore(Scenario { protocol, is_http2, ..scenario });
    }
}

#[test]
fn every_order_of_a_gate_whose_page_writes_twice() {
    explore(one_step(StepKind::Gate, &[Kind::Pay, Kind::Pay], 1));
}

#[test]
fn every_order_of_a_gate_that_declares_no_write() {
    explore(one_step(StepKind::BlindGate, &[], 3));
}

#[test]
fn every_order_of_a_session_that_asks() {
    explore(Scenario { mode: Mode::Ask, ..one_step(StepKind::Click, &[Kind::Delete], 2) });
}

#[test]
fn every_order_of_a_heartbeat_and_a_question() {
    explore(one_step(StepKind::Click, &[Kind::Delete, Kind::Heartbeat], 0));
}

#[test]
fn every_order_of_a_rule_that_settles_what_waits() {
    explore(Scenario {
        mode: Mode::Ask,
        ..one_step(StepKind::Click, &[Kind::Lookup, Kind::SearchAndDelete], 1)
    });
}

#[test]
fn every_order_of_a_pass_that_the_site_gates() {
    explore(Scenario { has_site_gates: true, ..one_step(StepKind::Pass, &[Kind::Draft], 2) });
}

#[test]
fn every_order_with_a_browser_that_goes_round_the_relay() {
    explore(Scenario { is_relayed: false, ..one_step(StepKind::Gate, &[Kind::Pay], 2) });
}

/// `SCHEDULES` sets how many.
#[test]
fn seeded_schedules() {
    let count = std::env::var("SCHEDULES").map_or(4000, |count| count.parse().unwrap());
    let (mut endings, mut moves_made) = (BTreeMap::new(), 0_u64);
    for seed in 0..count {
        let mut random = SmallRng::seed_from_u64(seed);
        let mut world = World::new(Rc::new(Scenario::random(&mut random)));
        let fault_rate = [0.02, 0.1, 0.3][random.random_range(0..3)];
        loop {
            let (mut faults, usual): (Vec<_>, Vec<_>) =
                world.moves().into_iter().partition(Move::is_fault);
            // These are always possible, and would crowd the others out.
            let is_sudden = |one: &Move| matches!(one, Move::Interrupt | Move::Crash { .. });
            faults.retain(|one| !is_sudden(one) || random.random_bool(0.15));
            let is_fault = !faults.is_empty() && random.random_bool(fault_rate);
            let choices = if is_fault { faults } else { usual };
            if choices.is_empty() {
                break;
            }
            world.make(choices[random.random_range(0..choices.len())]);
            moves_made += 1;
        }
        *endings.entry(world.ending()).or_insert(0_u64) += 1;
    }
    println!("{count} schedules of {moves_made} moves in all, with the endings {endings:?}");
    for ending in ["success", "E_IN_DOUBT", "E_DENIED", "E_WRITE_FAILED", "E_STORE", "E_SANDBOX"] {
        assert!(endings.contains_key(ending), "no schedule ends in {ending}");
    }
}
