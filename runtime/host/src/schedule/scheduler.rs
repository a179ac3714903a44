//! The system's schedulers, each of which is given one shell command to start.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use super::when::When;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Scheduler {
    Systemd,
    Cron,
    Launchd,
}

impl Scheduler {
    /// A user's systemd timers stop at their logout unless they linger, so cron then comes first.
    pub fn of_this_machine() -> Self {
        if cfg!(target_os = "macos") {
            return Self::Launchd;
        }
        let has_systemd = systemctl(&["show-environment"]).is_ok();
        if has_systemd && (lingers() || crontab().is_err()) { Self::Systemd } else { Self::Cron }
    }

    /// What keeps it from starting a job while no one is logged in.
    pub fn caveat(self) -> Option<&'static str> {
        match self {
            Self::Systemd if !lingers() => Some(
                "systemd starts it only while you are logged in. `loginctl enable-linger` changes that.",
            ),
            Self::Launchd => Some("launchd starts it only while you are logged in."),
            Self::Systemd | Self::Cron => None,
        }
    }

    /// `id` has only letters, digits and `-_.`, and `command` is one line.
    pub(super) fn install(self, id: &str, when: &When, command: &str) -> io::Result<()> {
        match self {
            Self::Cron => set_cron_line(id, Some(cron_line(id, when, command))),
            Self::Systemd => {
                for (kind, text) in [("service", service(id, command)), ("timer", timer(when))] {
                    write(unit_path(id, kind)?, &text)?;
                }
                systemctl(&["daemon-reload"])?;
                systemctl(&["enable", "--now", &format!("{id}.timer")]).map(drop)
            }
            Self::Launchd => {
                let path = agent_path(id)?;
                write(path.clone(), &property_list(id, when, command))?;
                run("launchctl", &["bootstrap", &domain(), &path.to_string_lossy()], "").map(drop)
            }
        }
    }

    /// It also cleans up after an `install` that failed halfway.
    pub(super) fn remove(self, id: &str) -> io::Result<()> {
        match self {
            Self::Cron => set_cron_line(id, None),
            Self::Systemd => {
                if self.has(id) {
                    systemctl(&["disable", "--now", &format!("{id}.timer")])?;
                }
                ["timer", "service"].iter().try_for_each(|kind| delete(unit_path(id, kind)?))
            }
            Self::Launchd => {
                if self.has(id) {
                    run("launchctl", &["bootout", &format!("{}/{id}", domain())], "")?;
                }
                delete(agent_path(id)?)
            }
        }
    }

    pub(super) fn has(self, id: &str) -> bool {
        match self {
            Self::Cron => crontab().is_ok_and(|table| {
                table.lines().any(|line| is_cron_line_of(line, id) && !line.starts_with('#'))
            }),
            Self::Systemd => systemctl(&["is-enabled", &format!("{id}.timer")]).is_ok(),
            Self::Launchd => {
                run("launchctl", &["print", &format!("{}/{id}", domain())], "").is_ok()
            }
        }
    }
}

/// In a crontab, a bare `%` ends the command.
fn cron_line(id: &str, when: &When, command: &str) -> String {
    format!("{} {} # {id}", when.as_crontab(), command.replace('%', "\\%"))
}

fn is_cron_line_of(line: &str, id: &str) -> bool {
    line.trim_end().ends_with(&format!(" # {id}"))
}

/// Any other failure must not pass for an empty table, which would then replace the user's.
fn crontab() -> io::Result<String> {
    match run("crontab", &["-l"], "") {
        Err(error) if error.to_string().contains("no crontab for") => Ok(String::new()),
        listed => listed,
    }
}

fn set_cron_line(id: &str, line: Option<String>) -> io::Result<()> {
    // The table is the user's, and so is shared by all their home folders of Refrain's.
    let lock = std::fs::File::open(dirs::home_dir().ok_or_else(no_home)?)?;
    lock.lock()?;
    let old = crontab()?;
    let others = old.split_terminator('\n').filter(|own| !is_cron_line_of(own, id));
    let new: String = others.chain(line.as_deref()).flat_map(|own| [own, "\n"]).collect();
    if new == old { Ok(()) } else { run("crontab", &["-"], &new).map(drop) }
}

fn service(id: &str, command: &str) -> String {
    let escapes = [("\\", "\\\\"), ("\"", "\\\""), ("%", "%%"), ("$", "$$")];
    let quoted = escapes.iter().fold(command.to_owned(), |text, (old, new)| text.replace(old, new));
    format!(
        "[Unit]\nDescription={id}\n\n[Service]\nType=oneshot\nExecStart=/bin/sh -c \"{quoted}\"\n"
    )
}

fn timer(when: &When) -> String {
    let event = when.as_calendar_event();
    format!(
        "[Timer]\nOnCalendar={event}\nAccuracySec=1s\nPersistent=true\n\n[Install]\nWantedBy=timers.target\n"
    )
}

fn property_list(id: &str, when: &When, command: &str) -> String {
    let interval = |weekday: Option<i8>| {
        let fields = ["Minute", "Hour", "Day", "Weekday"].into_iter();
        let fields = fields.zip([when.minute, when.hour, when.day, weekday]);
        let given = fields.filter_map(|(key, value)| {
            Some(format!("<key>{key}</key><integer>{}</integer>", value?))
        });
        format!("<dict>{}</dict>", given.collect::<String>())
    };
    let intervals: String = match &when.weekdays[..] {
        [] => interval(None),
        weekdays => weekdays.iter().map(|weekday| interval(Some(*weekday))).collect(),
    };
    let command = quick_xml::escape::escape(command);
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<plist version=\"1.0\"><dict>\n\
         <key>Label</key><string>{id}</string>\n\
         <key>ProgramArguments</key><array><string>/bin/sh</string><string>-c</string><string>{command}</string></array>\n\
         <key>StartCalendarInterval</key><array>{intervals}</array>\n</dict></plist>\n"
    )
}

fn unit_path(id: &str, kind: &str) -> io::Result<PathBuf> {
    Ok(dirs::config_dir().ok_or_else(no_home)?.join(format!("systemd/user/{id}.{kind}")))
}

fn agent_path(id: &str) -> io::Result<PathBuf> {
    Ok(dirs::home_dir().ok_or_else(no_home)?.join(format!("Library/LaunchAgents/{id}.plist")))
}

fn no_home() -> io::Error {
    io::Error::other("you have no home folder")
}

fn user_id() -> String {
    rustix::process::getuid().as_raw().to_string()
}

fn domain() -> String {
    format!("gui/{}", user_id())
}

fn lingers() -> bool {
    let shown = run("loginctl", &["show-user", &user_id(), "--property=Linger"], "");
    shown.is_ok_and(|shown| shown.trim() == "Linger=yes")
}

fn write(path: PathBuf, text: &str) -> io::Result<()> {
    path.parent().map(std::fs::create_dir_all).transpose()?;
    std::fs::write(path, text)
}

pub(super) fn delete(path: PathBuf) -> io::Result<()> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

fn systemctl(arguments: &[&str]) -> io::Result<String> {
    run("systemctl", &[&["--user"], arguments].concat(), "")
}

fn run(program: &str, arguments: &[&str], input: &str) -> io::Result<String> {
    let mut command = Command::new(program);
    command.args(arguments).env("LC_ALL", "C");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let started = command.spawn();
    let mut child =
        started.map_err(|error| io::Error::other(format!("{program} cannot start: {error}")))?;
    let written = child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
    let output = child.wait_with_output()?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(io::Error::other(format!("{program} failed: {}", said.trim())));
    }
    written.transpose()?;
    String::from_utf8(output.stdout).map_err(io::Error::other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_stays_whole_for_each_scheduler() {
        let (when, command) =
            (When::parse("mon,tue", Some("3:05")).unwrap(), r#"'/a "b"/5% $&\' go"#);
        assert_eq!(cron_line("id", &when, command), r#"5 3 * * 1,2 '/a "b"/5\% $&\' go # id"#);
        assert!(service("id", command).ends_with("-c \"'/a \\\"b\\\"/5%% $$&\\\\' go\"\n"));
        let list = property_list("id", &when, command);
        assert!(list.contains("<string>&apos;/a &quot;b&quot;/5% $&amp;\\&apos; go</string>"));
        assert_eq!(
            list.matches("<key>Hour</key><integer>3</integer><key>Weekday</key>").count(),
            2
        );
    }
}
