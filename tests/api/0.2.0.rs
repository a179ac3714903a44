//! Names each documented path that 0.2.0 added to `refrain-host`, `refrain-server` and
//! `refrain-guest`, with its signature, fields or variants. Like `0.1.0.rs`, it is compiled and never run.
//!
//! It was generated from the release's source. Add a re-export to the crate; do not edit this.
//! A `_` stands for a type that these crates do not export.

#![allow(unused, deprecated, irrefutable_let_patterns, clippy::all)]
#![cfg_attr(rustfmt, rustfmt::skip)]

use std::{fmt::{Debug, Display}, str::FromStr};
use serde::{Serialize, de::DeserializeOwned};
use refrain_host::{session::{self, command}, sheet};
use {refrain_guest as guest, refrain_host as host, refrain_server as server};

fn any<T>() -> T { unreachable!() }

macro_rules! implements {
    ($type:ty: $($bounds:tt)*) => {{ fn check<T: $($bounds)*>() {} check::<$type>(); }};
}

macro_rules! fields {
    ($type:ty { $($field:tt: $kind:ty),* }) => { $(let _: &$kind = &any::<$type>().$field;)* };
}

macro_rules! variants {
    ($type:ty { $($name:ident $({ $($field:tt: $kind:ty),* })?),* }) => {{
        type Enum = $type;
        $(if let Enum::$name { .. } = any::<Enum>() {}
        $($(if let Enum::$name { $field: value, .. } = any::<Enum>() { let _: $kind = value; })*)?)*
    }};
}

const _: () = { use refrain_host::{Changes, ClientCertificate, DebugOptions, Dispatcher, ElementContext, FlowFile,
    FormField, HeldRequest, JobWorker, Listing, Location, NotifyOn, PackedRow, Recorded, Rehearsal, RemoteIntentLog,
    RemoteJob, RemoteOutcome, RuleChange, SavedRuleEntry, SignInEntry, Signers, SiteRules, Verdict, WeakStep,
    WebhookFormat, is_guessable, signer_named}; };
const _: () = { use refrain_host::sheet::{DecimalMark, ReadOptions, Results, Sheet, TableFile, read, read_for,
    read_packed}; };
const _: () = { use refrain_host::session::{AgentClient, AgentScope, BrowserSetup, DAEMON_ARGUMENT, HandOver,
    HandOverDaemon, LentSecret, OpenOptions, PageCommand, PageOutline, Reply, Request, RequestKind, Session,
    SessionHandle, SessionInfo, SessionRules, SessionSettings, Snapshot, latest_frame, run_daemon}; };
const _: () = { use refrain_host::session::command::{Click, Condition, ContinueArguments, EmulationCommand,
    FetchArguments, GROUPS, Group, InputCommand, JsonType, NavigationCommand, NetworkCommand, NewCookie, NewRoute,
    PageCommand, RawInputCommand, ReadingCommand, RecordingOptions, RequestNumber, ScreenshotArguments,
    SnapshotArguments, StorageCommand, TextEntry, ToolCommand, agent_actions, definition, names}; };
const _: () = { use refrain_server::{Dashboard, Loopback, Mcp, McpSettings, serve_links}; };

async fn items() {
    variants!(host::Answer { Rule { 0: String } });
    implements!(host::HeldRequest: Clone + Debug + PartialEq + Serialize + DeserializeOwned);
    fields!(host::HeldRequest { method: String, url: String, body: String, whole_body: Option<std::path::PathBuf>,
        headers: Vec<String>, operations: Vec<String> });
    fields!(host::Question { params: Vec<(String, String)>, clicked: Vec<String>, is_copy: bool });
    variants!(host::Subject { Write { whole_body: Option<std::path::PathBuf>, operations: Vec<String>, others:
        Vec<host::HeldRequest>, site_rules: Vec<_> }, Patch { file: String, diff: String } });
    let _: &[_] = host::Subject::site_rules(any::<&host::Subject>());
    let _: Vec<host::HeldRequest> = host::Subject::requests(any::<&host::Subject>());
    fields!(host::BatchSettings { key: Vec<String>, skips_invalid: bool, rows: std::collections::BTreeSet<u32>, again:
        bool });
    let _: host::JobWorker = host::JobWorker::trusting_all(any::<host::JobWorker>());
    let _: host::Result<()> = host::JobWorker::check(any::<&host::JobWorker>(), any::<&host::Macro>(), any::<&str>(),
        any::<&host::RunOptions>()).await;
    let _: host::Row = host::PackedRow::unpack(any::<&host::PackedRow>());
    fields!(host::RowOutcome { lost_outputs: Vec<String>, is_sent_unknown: bool, is_changed: bool });
    let _: String = host::RowOutcome::message(any::<&host::RowOutcome>());
    variants!(host::RowStatus { Invalid });
    let _: &'static str = host::RowStatus::as_str(any::<host::RowStatus>());
    fields!(host::Config { notify_on: Vec<host::NotifyOn>, webhook: Option<host::Url>, webhook_format:
        host::WebhookFormat, public_url: Option<host::Url>, public_port: Option<std::num::NonZeroU16> });
    let _: host::Result<host::Config> = host::Config::read(any::<&std::path::Path>());
    let _: bool = host::Config::tells_of(any::<&host::Config>(), any::<host::NotifyOn>());
    let _: () = host::Config::notify_end(any::<&host::Config>(), any::<&str>(), any::<Option<&str>>(), any::<&str>(),
        any::<Option<&host::Error>>()).await;
    implements!(host::DebugOptions: Clone);
    fields!(host::DebugOptions { flow: Option<host::FlowFile>, pause_at: Vec<u32> });
    let _: host::DebugOptions = host::DebugOptions::in_window(any::<std::sync::Arc<dyn host::Approver>>());
    let _: host::DebugOptions = host::DebugOptions::handing_over(any::<std::sync::Arc<session::HandOver>>(),
        any::<std::sync::Arc<dyn host::Approver>>());
    implements!(host::FlowFile: Clone);
    implements!(host::Changes: Debug + Serialize);
    fields!(host::Changes { warnings: Vec<String>, gained: host::Requests, dropped: host::Requests, source: Vec<String>,
        is_verified: bool });
    let _: host::Changes = host::Changes::between(any::<&host::Macro>(), any::<&host::Macro>());
    implements!(host::Listing: Debug + Default + Serialize);
    fields!(host::Listing { files: Vec<(String, String)>, is_verified: bool });
    let _: Option<&str> = host::Macro::signer(any::<&host::Macro>());
    let _: host::Result<host::Macro> = host::Macro::signed(any::<&host::Macro>(), any::<&std::path::Path>(), any::<&dyn
        host::SecretSource>()).await;
    let _: host::Listing = host::Macro::listing(any::<&host::Macro>());
    let _: host::Result<String> = host::signer_named(any::<&str>());
    implements!(host::NotifyOn: Clone + Copy + Debug + PartialEq + Eq + Serialize + DeserializeOwned);
    variants!(host::NotifyOn { Question, Failed, InDoubt, Done });
    implements!(host::WebhookFormat: Clone + Copy + Debug + Default + PartialEq + Eq + DeserializeOwned);
    variants!(host::WebhookFormat { Ntfy, Slack, Discord, Json });
    let _: host::Result<Vec<&'static str>> = host::Browser::flags_against_sandbox(any::<&host::Browser>()).await;
    implements!(host::ClientCertificate: Clone + Debug + PartialEq + Eq + Serialize + DeserializeOwned + FromStr);
    fields!(host::ElementContext { record: String });
    fields!(host::FormField { is_edited: bool });
    fields!(host::LaunchOptions { client_certificates: Vec<host::ClientCertificate> });
    let _: host::Result<()> = host::Profile::open_plainly_until(any::<&host::Profile>(), any::<Option<&host::Url>>(),
        any::<fn() -> bool>());
    let _: bool = host::ReservedPort::exists(any::<u16>());
    let _: Vec<&_> = host::Flow::actions_from(any::<&host::Flow>(), any::<u32>());
    let _: bool = host::Flow::is_in_loop(any::<&host::Flow>(), any::<u32>());
    fields!(host::Manifest { version: Option<String>, author: Option<String>, signed_in: bool, reads:
        Vec<host::WritePattern>, browser: _, whenever: Vec<_> });
    let _: bool = host::Manifest::is_older_than(any::<&host::Manifest>(), any::<&host::Manifest>());
    let _: bool = host::Manifest::names_messages(any::<&host::Manifest>());
    implements!(host::SiteRules: Clone + Debug + Default + PartialEq + Eq + Serialize + DeserializeOwned);
    fields!(host::SiteRules { reads: Vec<host::WritePattern>, allow: Vec<host::WritePattern>, drop:
        Vec<host::WritePattern>, gates: Vec<host::WritePattern>, reading_names: bool });
    let _: [(&'static str, &[host::WritePattern]); 4] = host::SiteRules::lists(any::<&host::SiteRules>());
    let _: host::Result<()> = host::SiteRules::validate(any::<&host::SiteRules>());
    fields!(host::StepOptions { by: Option<_>, output: Option<String> });
    fields!(host::Target { comparison: Option<_>, filters: Vec<_> });
    let _: host::Target<String> = host::Target::inside(any::<host::Target<String>>(), any::<host::Target<String>>());
    let _: host::Target<String> = host::Target::without_fingerprint(any::<host::Target<String>>());
    let _: _ = host::Target::texts(any::<&host::Target<String>>());
    let _: bool = host::Target::is_selector(any::<&host::Target<String>>());
    let _: bool = host::WritePattern::names_one_path(any::<&host::WritePattern>());
    let _: bool = host::WritePattern::is_for_messages(any::<&host::WritePattern>());
    let _: bool = host::WritePattern::names_a_site(any::<&host::WritePattern>());
    let _: bool = host::WritePattern::overlaps(any::<&host::WritePattern>(), any::<&host::WritePattern>(),
        any::<Option<&host::Url>>());
    let _: bool = host::WritePattern::intersects(any::<&host::WritePattern>(), any::<&host::WritePattern>());
    let _: Option<host::Url> = host::WritePattern::site_url(any::<&host::WritePattern>());
    let _: bool = host::WritePattern::names_an_operation(any::<&host::WritePattern>());
    let _: bool = host::WritePattern::has_wide_address(any::<&host::WritePattern>());
    fields!(host::Recorded { draft: _ });
    let _: host::Rehearsal = host::Recorded::unrehearsed(any::<&host::Recorded>());
    let _: host::Rehearsal = host::Recorded::rehearse(any::<&mut host::Recorded>(),
        any::<&host::CancellationToken>()).await;
    implements!(host::Rehearsal: Clone + Debug + Serialize);
    fields!(host::Rehearsal { verdict: host::Verdict, step: Option<u32>, message: String, weak: Vec<host::WeakStep>,
        warnings: Vec<String> });
    let _: Vec<String> = host::Rehearsal::lines(any::<&host::Rehearsal>());
    implements!(host::Verdict: Clone + Copy + Debug + PartialEq + Eq + Serialize);
    variants!(host::Verdict { Replays, Fails, Unknown, Skipped });
    implements!(host::WeakStep: Clone + Debug + Serialize);
    fields!(host::WeakStep { step: u32, reason: &'static str });
    fields!(host::Finished { lost_outputs: Vec<String>, location: Option<host::Location>, is_sent_unknown: bool,
        is_earlier: bool });
    implements!(host::Location: Clone + Debug + PartialEq + Eq);
    fields!(host::Location { file: String, line: u32 });
    fields!(host::Replayed { lost_outputs: Vec<String> });
    fields!(host::RunOptions { once: Option<String>, done: bool, ignores_site_allow: bool, trace:
        Option<std::path::PathBuf>, is_for_agent: bool, debug: Option<host::DebugOptions> });
    let _: bool = host::is_guessable(any::<&str>());
    let _: host::Result<host::Recorded> = host::Live::end_recording(any::<&mut host::Live>()).await;
    implements!(host::RuleChange: Clone + Debug);
    variants!(host::RuleChange { Add { 0: &'static str, 1: host::WritePattern }, Remove { 0: host::WritePattern },
        ReadingNames { 0: bool } });
    let _: bool = host::RunSummary::can_resume(any::<&host::RunSummary>());
    fields!(host::Sent { may_have_changed: bool });
    implements!(host::SignInEntry: Clone + Debug + Serialize + DeserializeOwned);
    fields!(host::SignInEntry { name: String, digest: String, page: host::Url, other_hosts: Vec<String> });
    let _: String = host::SignInEntry::site(any::<&host::SignInEntry>());
    let _: std::collections::BTreeMap<String, Vec<host::SitePattern>> = any::<host::Signers>();
    let _: host::Result<Vec<host::SignInEntry>> = host::Store::sign_ins(any::<&host::Store>());
    let _: host::Result<host::SignInEntry> = host::Store::sign_in(any::<&host::Store>(), any::<&host::Url>());
    let _: host::Result<()> = host::Store::remove_sign_in(any::<&host::Store>(), any::<&host::Url>());
    let _: host::Result<Vec<host::SavedRuleEntry>> = host::Store::saved_rules(any::<&host::Store>());
    let _: host::Result<()> = host::Store::remove_saved_rule(any::<&host::Store>(), any::<&str>());
    let _: host::Result<bool> = host::Store::grant_if_own(any::<&host::Store>(), any::<&host::Macro>());
    let _: host::Result<Option<host::Macro>> = host::Store::last_granted_macro(any::<&host::Store>(), any::<&str>());
    let _: std::path::PathBuf = host::Store::site_rules_file(any::<&host::Store>(), any::<&host::Url>());
    let _: host::Result<host::SiteRules> = host::Store::site_rules(any::<&host::Store>(), any::<&host::Url>());
    let _: host::Result<Vec<host::Url>> = host::Store::sites_with_rules(any::<&host::Store>());
    let _: host::Result<host::SiteRules> = host::Store::change_site_rules(any::<&host::Store>(), any::<&host::Url>(),
        any::<&[host::RuleChange]>());
    let _: host::Result<host::Signers> = host::Store::signers(any::<&host::Store>());
    let _: host::Result<()> = host::Store::trust_signer(any::<&host::Store>(), any::<&str>(),
        any::<Vec<host::SitePattern>>());
    let _: host::Result<bool> = host::Store::trusts_signer_of(any::<&host::Store>(), any::<&host::Macro>());
    let _: host::Result<host::Batch<'_>> = host::Host::prepare_packed_batch(any::<&host::Host>(), any::<&host::Macro>(),
        any::<Vec<host::PackedRow>>(), any::<&host::RunOptions>(), any::<host::BatchSettings>()).await;
    let _: &std::path::Path = host::Host::home(any::<&host::Host>());
    let _: host::Result<()> = host::Host::check(any::<&host::Host>(), any::<&host::Macro>(),
        any::<&host::RunOptions>()).await;
    let _: host::Result<host::SignInEntry> = host::Host::add_sign_in(any::<&host::Host>(), any::<&host::Macro>(),
        any::<Vec<String>>(), any::<&host::RunOptions>()).await;
    let _: host::Result<host::Question> = host::Host::answer_question(any::<&host::Host>(), any::<&str>(),
        any::<&host::Answer>()).await;
    implements!(sheet::DecimalMark: Clone + Copy + Debug + PartialEq + Eq);
    variants!(sheet::DecimalMark { Point, Comma });
    fields!(sheet::Results { path: std::path::PathBuf, outcomes: Vec<host::RowOutcome> });
    let _: host::Result<sheet::Results> = sheet::Results::new(any::<Option<&std::path::Path>>(),
        any::<&std::path::Path>(), any::<Option<&std::path::Path>>(), any::<sheet::Sheet>(), any::<&host::Manifest>());
    let _: () = sheet::Results::mask(any::<&mut sheet::Results>(), any::<&host::Masker>());
    let _: u32 = sheet::Results::number(any::<&sheet::Results>(), any::<usize>());
    let _: host::Result<()> = sheet::Results::save_if_due(any::<&mut sheet::Results>());
    let _: host::Result<()> = sheet::Results::save(any::<&mut sheet::Results>());
    fields!(sheet::TableFile { path: std::path::PathBuf });
    let _: host::Result<sheet::TableFile> = sheet::TableFile::new(any::<&std::path::Path>(), any::<Option<&str>>(),
        any::<&[&std::path::Path]>(), any::<&host::Manifest>());
    let _: host::Result<usize> = sheet::TableFile::save(any::<&sheet::TableFile>(), any::<&serde_json::Map<String,
        host::Value>>(), any::<&[String]>());
    implements!(sheet::ReadOptions: Clone + Debug + Default);
    fields!(sheet::ReadOptions { sheet: Option<String>, header: Option<u32>, decimal: Option<sheet::DecimalMark>,
        encoding: Option<String> });
    let _: host::Result<(sheet::Sheet, Vec<host::Row>)> = sheet::read(any::<&std::path::Path>(),
        any::<&sheet::ReadOptions>(), any::<&host::Manifest>(), any::<&[(String, String)]>());
    let _: host::Result<(sheet::Sheet, Vec<host::Row>)> = sheet::read_for(any::<&mut host::BatchSettings>(),
        any::<&std::path::Path>(), any::<&sheet::ReadOptions>(), any::<&host::Manifest>(), any::<&[(String,
        String)]>());
    let _: host::Result<(sheet::Sheet, Vec<host::PackedRow>)> = sheet::read_packed(any::<&mut host::BatchSettings>(),
        any::<&std::path::Path>(), any::<&sheet::ReadOptions>(), any::<&host::Manifest>(), any::<&[(String,
        String)]>());
    fields!(session::AgentClient { handle: session::SessionHandle, scope: session::AgentScope, folder:
        std::path::PathBuf });
    let _: host::Result<session::Reply> = session::AgentClient::execute(any::<&session::AgentClient>(),
        any::<session::PageCommand>(), any::<Option<std::time::Duration>>(), any::<&host::CancellationToken>()).await;
    let _: bool = session::AgentClient::is_open(any::<&session::AgentClient>());
    let _: host::Result<()> = session::AgentClient::close(any::<&session::AgentClient>()).await;
    implements!(session::PageCommand: Serialize + DeserializeOwned);
    variants!(session::PageCommand { Navigation { 0: command::NavigationCommand }, Input { 0: command::InputCommand },
        RawInput { 0: command::RawInputCommand }, Reading { 0: command::ReadingCommand }, Storage { 0:
        command::StorageCommand }, Emulation { 0: command::EmulationCommand }, Network { 0: command::NetworkCommand },
        Tools { 0: command::ToolCommand } });
    let _: session::PageCommand = session::PageCommand::wait();
    let _: Option<&str> = session::PageCommand::secret(any::<&session::PageCommand>());
    let _: std::io::Result<()> = session::run_daemon(any::<session::SessionHandle>(),
        any::<host::CancellationToken>()).await;
    let _: session::HandOver = session::HandOver::new(any::<session::SessionHandle>(),
        any::<session::SessionSettings>());
    let _: bool = session::HandOver::is_paused(any::<&session::HandOver>());
    let _: Option<session::Reply> = session::HandOver::execute(any::<&session::HandOver>(),
        any::<&session::PageCommand>(), any::<&session::Request>()).await;
    let _: Option<session::Reply> = session::HandOver::describe(any::<&session::HandOver>(),
        any::<&session::Request>()).await;
    let _: () = session::HandOver::stop(any::<&session::HandOver>()).await;
    let _: host::Result<session::HandOverDaemon> =
        session::HandOverDaemon::claim(any::<std::sync::Arc<session::HandOver>>(), any::<host::Store>());
    let _: () = session::HandOverDaemon::serve(any::<&mut session::HandOverDaemon>(), any::<&str>(),
        any::<tokio::sync::watch::Receiver<Option<host::Result<host::Finished>>>>(),
        any::<host::CancellationToken>()).await;
    let _: Option<session::Reply> = session::HandOverDaemon::describe(any::<&session::HandOverDaemon>()).await;
    implements!(session::SessionHandle: Clone);
    fields!(session::SessionHandle { name: String, home: std::path::PathBuf });
    let _: host::Result<session::Reply> = session::SessionHandle::send(any::<&session::SessionHandle>(),
        any::<&session::Request>());
    let _: session::SessionHandle = session::SessionHandle::new(any::<&std::path::Path>(), any::<&str>());
    let _: host::Result<Vec<session::SessionHandle>> = session::SessionHandle::all(any::<&std::path::Path>());
    let _: host::Result<Vec<(String, session::SessionInfo)>> =
        session::SessionHandle::all_open(any::<&std::path::Path>());
    let _: bool = session::SessionHandle::is_alive(any::<&session::SessionHandle>());
    let _: Option<session::SessionInfo> = session::SessionHandle::info(any::<&session::SessionHandle>());
    let _: host::Result<Option<i32>> = session::SessionHandle::close(any::<&session::SessionHandle>());
    let _: host::Result<Option<i32>> = session::SessionHandle::kill(any::<&session::SessionHandle>());
    implements!(session::SessionInfo: Clone + Default + Serialize + DeserializeOwned);
    fields!(session::SessionInfo { pid: i32, build: String, workspace: std::path::PathBuf, profile:
        Option<std::path::PathBuf>, headed: bool, attached: bool, run: String, ending: Option<(String, String)> });
    let _: bool = session::SessionInfo::is_compatible(any::<&session::SessionInfo>());
    implements!(session::BrowserSetup: Clone + PartialEq + Serialize + DeserializeOwned);
    fields!(session::BrowserSetup { headed: bool, profile: Option<String>, cdp: Option<host::Url> });
    let _: host::Result<host::LaunchOptions> = session::BrowserSetup::launch_options(any::<&session::BrowserSetup>(),
        any::<&host::Profiles>());
    implements!(session::OpenOptions: Default);
    fields!(session::OpenOptions { headed: bool, profile: Option<String>, persistent: bool, cdp: Option<host::Url>,
        allow_site: Vec<host::SitePattern>, writes: host::Writes, policy: Option<std::path::PathBuf>, mobile: bool,
        idle_timeout: Option<std::time::Duration>, proxy: Option<String>, trust_key: Vec<String>, client_certificate:
        Vec<host::ClientCertificate> });
    let _: host::Result<session::SessionSettings> = session::OpenOptions::check(any::<session::OpenOptions>(),
        any::<&std::path::Path>(), any::<&str>(), any::<Option<String>>());
    implements!(session::SessionRules: Clone + PartialEq + Serialize + DeserializeOwned);
    fields!(session::SessionRules { sites: Vec<host::SitePattern>, writes: host::Writes, policy: host::Policy,
        is_mobile: bool, idle_timeout: Option<std::time::Duration>, is_for_agent: bool });
    let _: host::Result<host::Proxies> = session::SessionRules::proxies(any::<&session::SessionRules>());
    implements!(session::SessionSettings: Clone + Serialize + DeserializeOwned);
    fields!(session::SessionSettings { url: Option<String>, setup: session::BrowserSetup, rules: session::SessionRules
        });
    implements!(session::AgentScope: Clone + Serialize + DeserializeOwned);
    fields!(session::AgentScope { settings: session::SessionSettings, secrets: Vec<session::LentSecret> });
    let _: &str = session::DAEMON_ARGUMENT;
    implements!(session::LentSecret: Clone + Serialize + DeserializeOwned);
    fields!(session::LentSecret { name: String, value: String, sites: Vec<host::SitePattern> });
    implements!(session::Request: Serialize + DeserializeOwned);
    fields!(session::Request { kind: session::RequestKind, here: std::path::PathBuf, timeout:
        Option<std::time::Duration>, wants_json: bool, wants_snapshot: bool, max_output: Option<usize>, secret:
        Option<String>, agent: Option<Box<session::AgentScope>> });
    let _: session::Request = session::Request::new(any::<session::RequestKind>(), any::<std::path::PathBuf>());
    implements!(session::RequestKind: Serialize + DeserializeOwned);
    variants!(session::RequestKind { Open { 0: Box<session::SessionSettings> }, Page { 0: session::PageCommand } });
    implements!(session::PageOutline: Default + Serialize + DeserializeOwned);
    fields!(session::PageOutline { nodes: Vec<_>, url: String, title: String, status: Option<u16> });
    implements!(session::Reply: Default + Serialize + DeserializeOwned);
    fields!(session::Reply { error: Option<host::Error>, caption: Option<String>, result: Option<String>, is_bare: bool,
        tabs: Vec<String>, page: Vec<String>, modals: Vec<String>, snapshot: Option<session::Snapshot>, events:
        Vec<String>, question: Option<host::Question>, fields: serde_json::Map<String, host::Value>, flow:
        Option<String>, pid: Option<i32>, questions: Vec<host::Question>, run: Option<String>, outline:
        Option<session::PageOutline> });
    implements!(session::Snapshot: Serialize + DeserializeOwned);
    variants!(session::Snapshot { File { 0: String }, Text { 0: String, 1: String }, Tree { 0: String } });
    let _: Option<(u64, Vec<u8>)> = session::latest_frame(any::<&session::SessionHandle>(), any::<u64>()).await;
    let _: host::Result<session::Session> = session::Session::open(any::<&session::SessionHandle>(),
        any::<&session::SessionSettings>()).await;
    let _: Option<host::Error> = session::Session::close(any::<session::Session>(), any::<Option<host::Error>>()).await;
    let _: session::Reply = session::Session::execute(any::<&mut session::Session>(), any::<&session::PageCommand>(),
        any::<&session::Request>()).await;
    let _: &'static [&'static str] = command::agent_actions();
    implements!(command::EmulationCommand: Serialize + DeserializeOwned);
    variants!(command::EmulationCommand { Resize { width: u32, height: u32 }, SetColorScheme { scheme: String },
        SetReducedMotion { motion: String }, SetForcedColors { colors: String }, SetContrast { contrast: String },
        SetMedia { media: String }, ClearColorScheme, ClearReducedMotion, ClearForcedColors, ClearContrast, ClearMedia
        });
    implements!(command::Click: Serialize + DeserializeOwned);
    fields!(command::Click { target: String, button: Option<String>, modifiers: Vec<String> });
    implements!(command::InputCommand: Serialize + DeserializeOwned);
    variants!(command::InputCommand { Click { 0: command::Click }, Dblclick { 0: command::Click }, Fill { target:
        String, entry: command::TextEntry }, Type { 0: command::TextEntry }, Press { key: String }, Hover { target:
        String }, Select { target: String, values: Vec<String> }, Check { target: String }, Uncheck { target: String },
        Drag { target: String, end: String }, Drop { target: String, path: Vec<std::path::PathBuf>, data: Vec<String> },
        Upload { files: Vec<std::path::PathBuf> }, DialogAccept { prompt: Option<String> }, DialogDismiss });
    implements!(command::TextEntry: Serialize + DeserializeOwned);
    fields!(command::TextEntry { text: Option<String>, stdin: bool, secret: Option<String>, any_field: bool, submit:
        bool });
    implements!(command::JsonType: Clone + Copy + PartialEq + Eq);
    variants!(command::JsonType { Boolean, Integer, Number, String, Strings });
    let _: &'static str = command::JsonType::name(any::<command::JsonType>());
    let _: Option<&'static _> = command::definition(any::<&str>());
    implements!(command::NavigationCommand: Serialize + DeserializeOwned);
    variants!(command::NavigationCommand { Goto { url: String }, SignIn { url: String, state: String }, GoBack,
        GoForward, Reload, TabList, TabNew { url: Option<String> }, TabClose { index: Option<usize> }, TabSelect {
        index: usize } });
    implements!(command::FetchArguments: Serialize + DeserializeOwned);
    fields!(command::FetchArguments { url: String, method: Option<String>, header: Vec<String>, body: Option<String>,
        body_json: Option<String>, form: Vec<String>, filename: Option<std::path::PathBuf> });
    implements!(command::NetworkCommand: Serialize + DeserializeOwned);
    variants!(command::NetworkCommand { Fetch { 0: command::FetchArguments }, Requests { with_static: bool, filter:
        Option<String>, clear: bool }, Request { 0: command::RequestNumber }, RequestHeaders { 0: command::RequestNumber
        }, RequestBody { 0: command::RequestNumber }, ResponseHeaders { 0: command::RequestNumber }, ResponseBody { 0:
        command::RequestNumber }, Route { 0: command::NewRoute }, RouteList, Unroute { pattern: Option<String> },
        NetworkStateSet { network: String } });
    implements!(command::NewRoute: Serialize + DeserializeOwned);
    fields!(command::NewRoute { pattern: String, status: Option<u16>, body: Option<String>, content_type:
        Option<String>, header: Vec<String>, remove_header: Vec<String> });
    implements!(command::RequestNumber: Serialize + DeserializeOwned);
    fields!(command::RequestNumber { index: usize, filename: Option<std::path::PathBuf> });
    implements!(command::RawInputCommand: Serialize + DeserializeOwned);
    variants!(command::RawInputCommand { Keydown { key: String }, Keyup { key: String }, Mousemove { x: f64, y: f64 },
        Mousedown { button: Option<String> }, Mouseup { button: Option<String> }, Mousewheel { dx: f64, dy: f64 } });
    implements!(command::ReadingCommand: Serialize + DeserializeOwned);
    variants!(command::ReadingCommand { Snapshot { 0: command::SnapshotArguments }, Find { text: Option<String>, regex:
        Option<String>, filename: Option<std::path::PathBuf> }, Markdown { target: Option<String>, filename:
        Option<std::path::PathBuf> }, Read { target: String, what: String, name: Option<String> }, Screenshot { 0:
        command::ScreenshotArguments }, Pdf { filename: Option<std::path::PathBuf> }, Console { min_level: String,
        clear: bool } });
    implements!(command::ScreenshotArguments: Default + Serialize + DeserializeOwned);
    fields!(command::ScreenshotArguments { target: Option<String>, filename: Option<std::path::PathBuf>, format:
        Option<String>, full_page: bool, hires: bool, annotate: bool });
    implements!(command::SnapshotArguments: Default + Serialize + DeserializeOwned);
    fields!(command::SnapshotArguments { target: Option<String>, depth: Option<usize>, interactive: bool, changed: bool,
        boxes: bool, filename: Option<std::path::PathBuf> });
    implements!(command::NewCookie: Serialize + DeserializeOwned);
    fields!(command::NewCookie { name: String, value: String, domain: Option<String>, path: String, expires:
        Option<f64>, http_only: bool, secure: bool, same_site: String });
    implements!(command::StorageCommand: Serialize + DeserializeOwned);
    variants!(command::StorageCommand { StateSave { filename: Option<std::path::PathBuf> }, StateLoad { filename:
        std::path::PathBuf, state: String }, CookieList { domain: Option<String>, path: Option<String> }, CookieGet {
        name: String }, CookieSet { 0: command::NewCookie }, CookieDelete { name: String }, CookieClear,
        LocalstorageList, LocalstorageGet { key: String }, LocalstorageSet { key: String, value: String },
        LocalstorageDelete { key: String }, LocalstorageClear, SessionstorageList, SessionstorageGet { key: String },
        SessionstorageSet { key: String, value: String }, SessionstorageDelete { key: String }, SessionstorageClear });
    implements!(command::Condition: Default + Serialize + DeserializeOwned);
    fields!(command::Condition { target: Option<String>, text: Option<String>, url: Option<String>, gone: bool });
    implements!(command::ContinueArguments: Default + Serialize + DeserializeOwned);
    fields!(command::ContinueArguments { target: Option<String>, recorded: bool, replace: Option<usize>, skip: bool });
    implements!(command::RecordingOptions: Default + Serialize + DeserializeOwned);
    fields!(command::RecordingOptions { params: Vec<String>, optional: Vec<String>, no_rehearsal: bool });
    let _: host::Rehearsal = command::RecordingOptions::rehearse(any::<&command::RecordingOptions>(), any::<&mut
        host::Recorded>(), any::<&host::CancellationToken>()).await;
    implements!(command::ToolCommand: Serialize + DeserializeOwned);
    variants!(command::ToolCommand { Wait { 0: command::Condition }, Expect { 0: command::Condition }, Eval { func:
        String, target: Option<String>, filename: Option<std::path::PathBuf> }, RunCode { code: Option<String>,
        filename: Option<std::path::PathBuf> }, GenerateLocator { target: String }, Highlight { target: Option<String>,
        hide: bool, style: Option<String> }, RecordingStart, RecordingStop { output: Option<std::path::PathBuf>,
        options: command::RecordingOptions, force: bool }, TracingStart, TracingStop { filename:
        Option<std::path::PathBuf> }, Continue { 0: command::ContinueArguments } });
    fields!(command::Group { title: &'static str, has: fn(&str) -> bool, add_to: _ });
    let _: Vec<String> = command::Group::names(any::<&command::Group>());
    let _: [command::Group; 8] = command::GROUPS;
    let _: &'static [String] = command::names();
    let _: host::Result<server::Dashboard> = server::Dashboard::open(any::<host::Host>(), any::<u16>());
    let _: String = server::Dashboard::url(any::<&server::Dashboard>());
    let _: host::Result<()> = server::Dashboard::serve(any::<server::Dashboard>(),
        any::<host::CancellationToken>()).await;
    let _: () = server::serve_links(any::<host::Host>()).await;
    fields!(server::Loopback { port: u16, token: String });
    let _: host::Result<server::Loopback> = server::Loopback::open(any::<u16>(), any::<Option<String>>());
    let _: host::Result<server::Mcp> = server::Mcp::open(any::<host::Host>(), any::<server::McpSettings>()).await;
    let _: host::Result<()> = server::Mcp::serve_stdio(any::<server::Mcp>(), any::<host::CancellationToken>()).await;
    let _: host::Result<()> = server::Mcp::serve_http(any::<server::Mcp>(), any::<server::Loopback>(),
        any::<host::CancellationToken>()).await;
    implements!(server::McpSettings: Default);
    fields!(server::McpSettings { expose: Vec<String>, only_exposed: bool, folder: Option<std::path::PathBuf>, secrets:
        Vec<String>, sign_ins: Vec<host::SitePattern>, elicits: bool, session: Option<String>, max_output: usize,
        browser: session::OpenOptions });
    variants!(host::Code { SecretEntry, Signature, SignIn });
    variants!(host::Action { Focus { target: host::Target }, ClickWith { target: host::Target, options: _ }, Raw {
        input: _ }, ReadState { target: host::Target }, ReadBox { target: host::Target }, ExpectLoad { state: _ },
        MarkResponses, ReadNextResponse { mark: u64 } });
    let _: guest::Result = guest::Locator::focus(any::<&guest::Locator>());
}
