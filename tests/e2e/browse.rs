//! Browser commands, through their daemon.

mod daemon;
mod differential;
mod gate;
mod input;
mod network;
mod policy;
mod profiles;
mod proposals;
mod reading;
mod recording;
mod records;
mod rehearsal;
mod remote;
mod secrets;
mod snapshots;
mod storage;

pub const PAY_FORM: &str = r#"<form method=post action=/pay><input name=amount value=5 aria-label=Amount><button>Pay</button></form>
    <button onclick="send('/like').then(() => show('Liked'), () => show('Not liked'))">Like</button>"#;

#[track_caller]
pub fn has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[track_caller]
pub fn lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "{part:?} is in:\n{text}");
    }
}
