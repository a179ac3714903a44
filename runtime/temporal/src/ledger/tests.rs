use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn intend(attempt: u32) -> Message {
    Message::Intend { attempt, worker: "w".into(), run: "r".into(), write: "POST /".into() }
}

fn report(attempt: u32, status: RowStatus, has_written: bool) -> Message {
    let mut outcome = RowOutcome::default();
    (outcome.status, outcome.run) = (status, Some("r".into()));
    Message::Report {
        attempt,
        worker: "w".into(),
        delivery: remote_outcome(outcome, has_written).into(),
    }
}

fn lost_after(intents: usize) -> Ledger {
    let mut ledger = Ledger::default();
    ledger.begin();
    (0..intents).for_each(|_| ledger.apply(intend(1)).unwrap());
    ledger.lose();
    ledger
}

#[test]
fn a_lost_attempt_is_made_again_only_without_an_intent() {
    assert_eq!(lost_after(0).next(), Next::Attempt);
    let ledger = lost_after(1);
    assert_eq!((ledger.next(), ledger.unsettled_run()), (Next::Wait, Some("r")));
    assert_eq!(ledger.ending.unwrap().outcome.status, RowStatus::InDoubt);
}

#[test]
fn a_row_that_loses_three_workers_fails() {
    let mut ledger = Ledger::default();
    while ledger.next() == Next::Attempt {
        ledger.begin();
        ledger.lose();
    }
    assert_eq!((ledger.attempt, ledger.next()), (3, Next::Fail));
}

#[test]
fn a_late_report_ends_the_doubt_unless_a_person_has() {
    let mut ledger = lost_after(1);
    ledger.apply(report(1, RowStatus::Done, true)).unwrap();
    assert_eq!(ledger.next(), Next::Complete);

    let mut ledger = lost_after(1);
    ledger.apply(Message::Settle { is_done: true, by: "me".into() }).unwrap();
    ledger.apply(report(1, RowStatus::Failed, false)).unwrap_err();
    assert_eq!(ledger.next(), Next::Complete);
}

#[test]
fn a_row_that_got_past_a_write_cannot_be_said_not_to_have_happened() {
    let not_happened = || Message::Settle { is_done: false, by: "me".into() };
    lost_after(2).apply(not_happened()).unwrap_err();
    let mut ledger = lost_after(1);
    ledger.apply(not_happened()).unwrap();
    assert_eq!((ledger.next(), ledger.may_have_written()), (Next::Fail, false));
}

#[test]
fn a_row_that_was_in_doubt_is_not_run_again_by_itself() {
    let mut ledger = lost_after(1);
    ledger.apply(report(1, RowStatus::NotRun, false)).unwrap();
    assert_eq!(ledger.next(), Next::Fail);
}

#[test]
fn a_worker_whose_journal_failed_leaves_a_row_that_can_be_settled() {
    for (intents, next, run) in [(0, Next::Fail, None), (1, Next::Wait, Some("r"))] {
        let mut ledger = Ledger::default();
        ledger.begin();
        (0..intents).for_each(|_| ledger.apply(intend(1)).unwrap());
        let outcome = RowOutcome::failed(None, Error::new(Code::Store, "the disk is full"));
        let delivery = remote_outcome(outcome, true).into();
        ledger.apply(Message::Report { attempt: 1, worker: "w".into(), delivery }).unwrap();
        assert_eq!((ledger.next(), ledger.unsettled_run()), (next, run));
    }
}

#[test]
fn a_row_is_stopped_before_its_history_is_full() {
    let mut ledger = Ledger::default();
    ledger.begin();
    let taken = (0..2000).take_while(|_| ledger.apply(intend(1)).is_ok()).count();
    assert_eq!((taken, ledger.apply(intend(1)).unwrap_err().code), (900, Code::Limit));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

    /// Workers are lost, come back and report in any order. Each writes as soon as it is let.
    #[test]
    fn at_most_one_attempt_ever_writes(events in prop::collection::vec((0..6, 1..4_u32), 0..30)) {
        let (mut ledger, mut writers, mut ended) = (Ledger::default(), Vec::new(), Vec::new());
        for (kind, attempt) in events {
            match ledger.next() {
                Next::Attempt => drop(ledger.begin()),
                Next::Complete | Next::Fail => break,
                Next::Wait => {}
            }
            match kind {
                0 | 1 if !ended.contains(&attempt) => {
                    writers.extend(ledger.apply(intend(attempt)).ok().map(|()| attempt));
                }
                2 => ledger.lose(),
                3 | 4 if attempt <= ledger.attempt => {
                    let status = if kind == 3 { RowStatus::NotRun } else { RowStatus::Failed };
                    ended.push(attempt);
                    let _ = ledger.apply(report(attempt, status, writers.contains(&attempt)));
                }
                5 => ledger.apply(Message::Stop).unwrap(),
                _ => {}
            }
            writers.dedup();
            prop_assert!(writers.len() <= 1);
            prop_assert_eq!(ledger.may_have_written(), !writers.is_empty());
            prop_assert!(writers.is_empty() || ledger.next() == Next::Wait);
        }
    }
}
