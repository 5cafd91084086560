//! Naming a model, and what follows from its name.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, anyhow, bail, ensure};

use super::failure::printable;
use super::price::{Price, Usage};
use super::variables::Variables;

/// Output tokens allowed for thinking, at low effort, on top of the answer.
const THINKING_TOKENS: u32 = 4_096;

/// Settings that only `~/.drskill.toml` may give.
#[derive(Clone, Debug, Default)]
pub(crate) struct UserSettings {
    /// By `PROVIDER/NAME`.
    pub prices: BTreeMap<String, Price>,
    /// The program and arguments of `command/NAME`, by `NAME`.
    pub commands: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Provider {
    Anthropic,
    OpenAi,
    OpenRouter,
    Gemini,
    Azure,
    Ollama,
    Command,
}

impl Provider {
    pub(super) const ALL: [Self; 7] = [
        Self::Anthropic,
        Self::OpenAi,
        Self::OpenRouter,
        Self::Gemini,
        Self::Azure,
        Self::Ollama,
        Self::Command,
    ];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Anthropic => "anthropic",
            Self::OpenAi => "openai",
            Self::OpenRouter => "openrouter",
            Self::Gemini => "gemini",
            Self::Azure => "azure",
            Self::Ollama => "ollama",
            Self::Command => "command",
        }
    }

    /// No variable serves two providers, so naming a model cannot send a key to another's host.
    pub(super) fn key_variables(self) -> &'static [&'static str] {
        match self {
            Self::Anthropic => &["ANTHROPIC_API_KEY"],
            Self::OpenAi => &["OPENAI_API_KEY"],
            Self::OpenRouter => &["OPENROUTER_API_KEY"],
            Self::Gemini => &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
            Self::Azure => &["AZURE_OPENAI_API_KEY", "AZURE_API_KEY"],
            Self::Ollama => &["OLLAMA_API_KEY"],
            Self::Command => &[],
        }
    }
}

/// In order of preference.
const CHEAP_MODELS: [(Provider, &str); 4] = [
    (Provider::Anthropic, "claude-haiku-5-5"),
    (Provider::OpenAi, "gpt-6-luna"),
    (Provider::Gemini, "gemini-3.5-flash-lite"),
    (Provider::OpenRouter, "openai/gpt-6-luna"),
];

/// The name may come from an untrusted project file. It is only ever sent in a request's body.
#[derive(Clone, Debug)]
pub(crate) struct Model {
    pub(super) provider: Provider,
    pub(super) name: String,
    /// Empty but for `command/`.
    pub(super) command: Vec<String>,
    own_price: Option<Price>,
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.provider.name(), self.name)
    }
}

impl Model {
    pub(crate) fn parse(name: &str, settings: &UserSettings) -> Result<Self> {
        let full = name.trim();
        let shown = printable(full, &[]);
        let known = full.split_once('/').and_then(|(prefix, name)| {
            Some((Provider::ALL.into_iter().find(|provider| provider.name() == prefix)?, name))
        });
        let Some((provider, name)) = known else {
            bail!(
                "`{shown}` names no known provider; write PROVIDER/NAME, such as {}, with one of {} \
                 (openai/ also reaches any compatible server, through OPENAI_BASE_URL)",
                Self::fallback(),
                Provider::ALL.map(Provider::name).join(", "),
            );
        };
        ensure!(
            (1..=200).contains(&name.len())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:/@+".contains(c)),
            "`{shown}` is not a model name; after the provider, use 1 to 200 letters, digits and - _ . : / @ +"
        );
        let mut model = Self::new(provider, name, settings);
        if provider == Provider::Command {
            let command = settings.commands.get(name).or_else(|| settings.commands.get(full));
            model.command = command.filter(|command| !command.is_empty()).cloned().ok_or_else(|| {
                anyhow!(
                    "`{full}` is not defined; add `\"{name}\" = [\"PROGRAM\", \"ARGUMENT\"]` under [commands] \
                     in ~/.drskill.toml"
                )
            })?;
        }
        Ok(model)
    }

    /// The cheap model of whichever key is present.
    pub(crate) fn default_for(variables: &Variables, settings: &UserSettings) -> Option<Self> {
        CHEAP_MODELS
            .into_iter()
            .find(|(provider, _)| variables.first(provider.key_variables()).is_some())
            .map(|(provider, name)| Self::new(provider, name, settings))
    }

    /// What a dry run with no key is priced at.
    pub(crate) fn fallback() -> Self {
        Self::cheap(CHEAP_MODELS[0].0)
    }

    /// The provider's cheap model, or the fallback if it has none.
    pub(super) fn cheap(provider: Provider) -> Self {
        let (provider, name) =
            CHEAP_MODELS.into_iter().find(|(known, _)| *known == provider).unwrap_or(CHEAP_MODELS[0]);
        Self::new(provider, name, &UserSettings::default())
    }

    fn new(provider: Provider, name: &str, settings: &UserSettings) -> Self {
        let own_price = settings.prices.get(&format!("{}/{name}", provider.name())).copied();
        Self { provider, name: name.to_owned(), command: Vec::new(), own_price }
    }

    pub(crate) fn price(&self) -> Option<Price> {
        self.own_price.or_else(|| match self.provider {
            Provider::Ollama => (!self.name.ends_with("cloud")).then_some(Price::FREE),
            // The user chooses these names, so they say nothing of the model behind them.
            Provider::Azure | Provider::Command => None,
            _ => Price::listed(self.family()),
        })
    }

    pub(super) fn cost(&self, usage: &Usage) -> Option<f64> {
        let is_long_haiku = self.own_price.is_none()
            && self.family().replace('.', "-").starts_with("claude-haiku-5-5")
            && usage.input > 100_000;
        let surcharge = if is_long_haiku { 5.0 } else { 1.0 };
        usage.charged.or_else(|| Some(self.price()?.cost(usage.billed_input, usage.output) * surcharge))
    }

    /// The name without a router's `maker/` prefix.
    pub(super) fn family(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or(&self.name)
    }

    /// False only for models known to answer without thinking first.
    pub(super) fn may_think(&self) -> bool {
        const DIRECT: [&str; 6] =
            ["claude-3", "claude-haiku-4", "claude-sonnet-4", "claude-opus-4", "gpt-3", "gpt-4"];
        !DIRECT.iter().any(|prefix| self.family().starts_with(prefix))
    }

    pub(super) fn thinking_tokens(&self) -> u32 {
        if self.may_think() { THINKING_TOKENS } else { 0 }
    }
}

pub(crate) fn no_key_error() -> anyhow::Error {
    anyhow!(
        "no model to ask, because no API key is set. There are three ways forward:\n  \
         - a key: set ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY or OPENROUTER_API_KEY, \
         in the environment or in ~/.drskill/env\n  \
         - a local server: pass --model ollama/NAME, or set OPENAI_BASE_URL and pass --model openai/NAME\n  \
         - no API: run `drskill questions`, have any model answer, then run `drskill answer FILE --model NAME`"
    )
}
