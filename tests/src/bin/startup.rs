//! Times a script that has never been compiled before, once the engine is in the cache.

use std::process::Stdio;
use std::time::Instant;

use refrain_tests::{Refrain, binary};

const ROUNDS: usize = 21;

fn main() {
    let refrain = Refrain::default();
    let script = |round: usize| {
        let manifest = r#"{ name: "start", base: "http://127.0.0.1:9" }"#;
        format!(
            "export const manifest = {manifest};\nexport default ({{ log }}: any) => log('up'); // {round}"
        )
    };
    let flow = |round| {
        format!(
            "refrain: 1\nname: start\nbase: http://127.0.0.1:9\nsteps: [log: up]\ndescription: {round}"
        )
    };
    let began = Instant::now();
    let run = refrain.write("new.ts", script(0)).run(&["new.ts"]).succeeds().run_id();
    println!("first script, which compiles the engine: {:.1} s", began.elapsed().as_secs_f64());
    let cases: [(&str, &[&str]); 3] = [
        ("new script, without a browser", &["replay", &run, "--macro", "new.ts"]),
        ("new script, with its browser", &["run", "new.ts"]),
        ("new flow, with its browser", &["run", "new.yaml"]),
    ];
    for (case, (name, arguments)) in cases.into_iter().enumerate() {
        let time = |round| {
            let round = case * ROUNDS + round;
            refrain.write("new.ts", script(round)).write("new.yaml", flow(round));
            let began = Instant::now();
            let status = refrain.command(binary()).args(arguments).stderr(Stdio::null()).status();
            assert!(status.unwrap().success());
            began.elapsed().as_millis()
        };
        let mut times: Vec<_> = (1..=ROUNDS).map(time).collect();
        times.sort_unstable();
        println!("{name}: {} ms ({} to {})", times[ROUNDS / 2], times[0], times[ROUNDS - 1]);
    }
}
