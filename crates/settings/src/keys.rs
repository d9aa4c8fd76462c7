//! Every setting: its name, its type, its default, and who may set it.
//!
//! To add a key, add an entry to the table at the end of this file, and a row to `docs/settings.md`.

use crate::Settings;
use crate::value::{self, Excerpt, OsSandbox, Value};
use xjob_common::sandbox::SandboxKind;
use xjob_common::spelling;
use xjob_common::units::{Delay, Size};
use xjob_policy::{Mode, Prefix};
use xjob_text::Encoding;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Anywhere,
    /// Not in a project's file, which comes with a cloned repository.
    User,
    /// Every source counts, so none can loosen another.
    Tightening,
    /// Like `User`, for a key that loosens the policy.
    UserPolicy,
}

impl Scope {
    pub fn suits_a_project(self) -> bool {
        matches!(self, Self::Anywhere | Self::Tightening)
    }

    /// Any caller can choose another profile, so a profile must not decide what is allowed.
    pub fn suits_a_profile(self) -> bool {
        matches!(self, Self::Anywhere | Self::User)
    }
}

/// Puts a parsed value into its field, over what weaker sources have put there.
pub type Store = Box<dyn FnOnce(&mut Fields)>;

pub struct Key {
    pub name: &'static str,
    pub scope: Scope,
    /// The default as a person would write it. `None` is the empty list, which every list starts as.
    written_default: Option<&'static str>,
    pub parse: fn(&mut Value) -> Result<Store, String>,
}

impl Key {
    /// Letter case, and a hyphen as in the flag's name, make no difference.
    pub fn named(written: &str) -> Result<&'static Self, String> {
        let name = written.to_ascii_lowercase().replace('-', "_");
        KEYS.iter().find(|key| key.name == name).ok_or_else(|| {
            let closest =
                spelling::closest(&name, KEYS.iter().map(|key| key.name)).unwrap_or_default();
            format!("unknown setting `{written}`; the nearest is `{closest}`")
        })
    }

    pub fn default_value(&self) -> Value {
        self.written_default.map_or(Value::List(Vec::new()), |text| Value::Text(text.into()))
    }

    /// In a variable, a list is a JSON array or items separated by commas.
    pub fn value_of_variable(&self, text: &str) -> Value {
        if self.written_default.is_some() {
            return Value::Text(text.to_owned());
        }
        let items =
            || text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(String::from);
        Value::List(serde_json::from_str(text).unwrap_or_else(|_| items().collect()))
    }
}

/// How the values of several sources add up, for a key whose scope is [`Scope::Tightening`].
trait Tighten {
    fn tighten(&mut self, stronger: Self);
}

impl<T> Tighten for Vec<T> {
    fn tighten(&mut self, stronger: Self) {
        self.splice(..0, stronger);
    }
}

impl Tighten for SandboxKind {
    fn tighten(&mut self, stronger: Self) {
        *self = stronger.max(*self);
    }
}

/// The lowest limit holds.
impl Tighten for Option<Size> {
    fn tighten(&mut self, stronger: Self) {
        *self = self.iter().copied().chain(stronger).min();
    }
}

/// A permission holds only if no source withholds it.
impl Tighten for bool {
    fn tighten(&mut self, stronger: Self) {
        *self &= stronger;
    }
}

/// What a key's method returns: a copy of a small value, and a borrow of any other.
pub trait Field {
    type Ref<'a>
    where
        Self: 'a;

    fn get(&self) -> Self::Ref<'_>;
}

macro_rules! copied_fields {
    ($($type:ty),*) => {$(
        impl Field for $type {
            type Ref<'a> = Self;

            fn get(&self) -> Self {
                *self
            }
        }
    )*};
}

copied_fields!(bool, Delay, Size, Encoding, Excerpt, SandboxKind, OsSandbox);
copied_fields!(Option<u8>, Option<u32>, Option<f64>, Option<Size>, Option<Delay>);

impl Field for String {
    type Ref<'a> = &'a str;

    fn get(&self) -> &str {
        self
    }
}

impl Field for Option<String> {
    type Ref<'a> = Option<&'a str>;

    fn get(&self) -> Option<&str> {
        self.as_deref()
    }
}

impl Field for Option<Value> {
    type Ref<'a> = Option<&'a Value>;

    fn get(&self) -> Option<&Value> {
        self.as_ref()
    }
}

impl<T> Field for Vec<T> {
    type Ref<'a>
        = &'a [T]
    where
        T: 'a;

    fn get(&self) -> &[T] {
        self
    }
}

/// Makes [`Fields`], [`KEYS`] and a method of [`Settings`] from each entry of this form:
///
/// `"key" = written default, scope, parser => visibility method: type = default;`
macro_rules! keys {
    (@written []) => { None };
    (@written $text:literal) => { Some($text) };
    (@store Tightening, $field:expr, $value:expr) => { $field.tighten($value) };
    (@store $scope:ident, $field:expr, $value:expr) => { $field = $value };
    ($(
        $(#[$doc:meta])*
        $name:literal = $written:tt, $scope:ident, $parser:ident
            => $visibility:vis $field:ident: $type:ty = $default:expr;
    )*) => {
        /// The typed value in force for each key.
        #[derive(Debug, PartialEq)]
        pub struct Fields {
            $($field: $type,)*
        }

        impl Default for Fields {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        pub const KEYS: &[Key] = &[$(Key {
            name: $name,
            scope: Scope::$scope,
            written_default: keys!(@written $written),
            parse: |written| {
                let parsed = value::$parser(written)?;
                Ok(Box::new(move |fields| keys!(@store $scope, fields.$field, parsed)))
            },
        },)*];

        impl Settings {$(
            $(#[$doc])*
            $visibility fn $field(&self) -> <$type as Field>::Ref<'_> {
                Field::get(&self.fields.$field)
            }
        )*}
    };
}

keys! {
    /// The name of the profile that was chosen.
    "profile" = "", Anywhere, text => pub profile: String = String::new();
    "stream" = "false", Anywhere, switch => pub stream: bool = false;
    "bg_after" = "never", Anywhere, duration => pub bg_after: Delay = Delay::Never;
    "bg_on_input" = "false", Anywhere, switch => pub bg_on_input: bool = false;
    "mention_events" = "false", Anywhere, switch => pub mention_events: bool = false;
    "timeout" = "never", Anywhere, duration => pub timeout: Delay = Delay::Never;
    "timeout_exempt" = [], Anywhere, texts => pub timeout_exempt: Vec<String> = Vec::new();
    "grace" = "5s", Anywhere, duration => pub grace: Delay = Delay::seconds(5);
    "preview" = "medium", Anywhere, preview_size => pub preview: Size = Size(10 << 10);
    "excerpt" = "smart", Anywhere, excerpt => pub excerpt: Excerpt = Excerpt::Smart;
    "read_preview" = "", Anywhere, optional_preview_size => pub read_preview: Option<Size> = None;
    "max_wait" = "", Anywhere, optional_duration => pub max_wait: Option<Delay> = None;
    "encoding" = "utf-8", Anywhere, encoding => pub encoding: Encoding = Encoding::UTF_8;
    "pipefail" = "false", Anywhere, switch => pub pipefail: bool = false;
    "quiet_after" = "60s", Anywhere, duration => pub quiet_after: Delay = Delay::seconds(60);
    "stuck_after" = "5m", Anywhere, duration => pub stuck_after: Delay = Delay::seconds(5 * 60);
    "shell_start_timeout" = "5s", Anywhere, duration
        => pub shell_start_timeout: Delay = Delay::seconds(5);

    "notify" = "", User, optional_text => pub notify: Option<String> = None;
    "shell" = "", User, optional_text => pub shell: Option<String> = None;
    "env" = [], User, assignments => pub env: Vec<String> = Vec::new();
    "spare" = [], User, texts => pub spare: Vec<String> = Vec::new();
    "slurm_dir" = "", User, optional_text => pub slurm_dir: Option<String> = None;
    "max_log" = "4GiB", User, size => pub max_log: Size = Size(4 << 30);
    "keep_for" = "14d", User, duration => pub keep_for: Delay = Delay::seconds(14 * 24 * 3600);
    "keep_size" = "20GiB", User, size => pub keep_size: Size = Size(20 << 30);

    "mode" = "off", Tightening, mode => pub(crate) all_modes: Vec<Mode> = vec![Mode::Off];
    "deny" = [], Tightening, rules => pub(crate) deny_rules: Vec<Prefix> = Vec::new();
    "secrets" = [], Tightening, texts => pub(crate) secrets: Vec<String> = Vec::new();
    "max_memory" = "", Tightening, optional_size => pub max_memory: Option<Size> = None;
    /// The strictest that any source asks for.
    "sandbox" = "none", Tightening, sandbox => pub sandbox: SandboxKind = SandboxKind::None;
    "net" = "on", Tightening, network => pub allows_network: bool = true;

    "os_sandbox" = "auto", UserPolicy, os_sandbox => pub os_sandbox: OsSandbox = OsSandbox::Auto;
    "landlock_abi" = "", UserPolicy, highest_version => pub highest_landlock_abi: Option<u8> = None;
    "container_engine" = "", UserPolicy, optional_text
        => pub container_engine: Option<String> = None;
    "container_idle" = "30m", UserPolicy, duration
        => pub container_idle: Delay = Delay::seconds(30 * 60);
    "image" = "", UserPolicy, optional_text => pub(crate) image: Option<String> = None;
    "memory" = "", UserPolicy, memory => pub(crate) memory: Option<Size> = None;
    "cpus" = "", UserPolicy, positive => pub(crate) cpus: Option<f64> = None;
    "pids" = "", UserPolicy, whole => pub(crate) pids: Option<u32> = None;
    "allow" = [], UserPolicy, rules => pub(crate) allow_rules: Vec<Prefix> = Vec::new();
    "allow_paths" = [], UserPolicy, texts => pub allow_paths: Vec<String> = Vec::new();
    "reviewer.command" = "", UserPolicy, command
        => pub(crate) reviewer_command: Option<Value> = None;
    "reviewer.url" = "", UserPolicy, optional_text => pub(crate) reviewer_url: Option<String> = None;
    "reviewer.model" = "", UserPolicy, text => pub(crate) reviewer_model: String = String::new();
    "reviewer.key_env" = "XJOB_REVIEWER_KEY", UserPolicy, text
        => pub(crate) reviewer_key_variable: String = "XJOB_REVIEWER_KEY".into();
    "reviewer.timeout" = "20s", UserPolicy, time_limit
        => pub(crate) reviewer_timeout: Delay = Delay::seconds(20);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_written_default_parses_to_the_typed_default() {
        let mut fields = Fields::default();
        for key in KEYS.iter().filter(|key| key.written_default != Some("")) {
            (key.parse)(&mut key.default_value()).unwrap()(&mut fields);
        }
        fields.all_modes.dedup();
        assert_eq!(fields, Fields::default());
    }

    #[test]
    fn every_key_is_in_the_manual() {
        let manual = include_str!("../../../docs/settings.md");
        for key in KEYS {
            assert!(manual.contains(&format!("`{}`", key.name)), "{}", key.name);
        }
    }
}
