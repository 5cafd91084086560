//! OpenAI's chat completions, and every server that speaks them.
//!
//! async-openai's defaults do not suit a budget or a stranger's server: it retries by itself, reads keys from
//! the process's environment, drops an error's status and headers, and rejects replies with a field missing.
//! So it gets our configuration, our transport and untyped bodies.

use async_openai::config::Config;
use async_openai::error::OpenAIError;
use async_openai::middleware::HttpRequestFactory;
use reqwest::header::HeaderMap;
use secrecy::SecretString;
use serde_json::{Value, json};

use super::{Attempt, Dialect, count, messages, text_of};
use crate::llm::endpoint::Endpoint;
use crate::llm::failure::{Cause, Trouble};
use crate::llm::model::{Model, Provider};
use crate::llm::price::Usage;
use crate::llm::request::Request;
use crate::llm::{http, rejection};

/// The discount differs by model. This is the smallest, so that cost is not understated.
const CACHE_READ: f64 = 0.5;

pub(super) struct Chat(Box<async_openai::Client<Settings>>);

struct Settings {
    base: String,
    headers: HeaderMap,
    key: SecretString,
}

impl Config for Settings {
    fn headers(&self) -> HeaderMap {
        self.headers.clone()
    }

    fn url(&self, path: &str) -> String {
        format!("{}{path}", self.base)
    }

    fn query(&self) -> Vec<(&str, &str)> {
        Vec::new()
    }

    fn api_base(&self) -> &str {
        &self.base
    }

    fn api_key(&self) -> &SecretString {
        &self.key
    }
}

/// Carries a [`Trouble`] out through async-openai. Its text is untrusted, so it is not displayed.
#[derive(Debug)]
struct Carried(Trouble);

impl std::fmt::Display for Carried {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the request failed")
    }
}

impl std::error::Error for Carried {}

impl Chat {
    pub(super) fn new(client: reqwest::Client, endpoint: &Endpoint) -> Self {
        let key = endpoint.source.secrets.first().cloned().unwrap_or_default().into();
        let settings = Settings { base: endpoint.base.clone(), headers: endpoint.headers.clone(), key };
        let sender = client.clone();
        let transport = tower::service_fn(move |factory: HttpRequestFactory| {
            let sender = sender.clone();
            async move {
                match http::execute(&sender, factory.build().await?).await {
                    Ok(body) => Ok(reqwest::Response::from(::http::Response::new(body))),
                    Err(trouble) => Err(OpenAIError::Boxed(Box::new(Carried(trouble)))),
                }
            }
        });
        Self(Box::new(async_openai::Client::build(client, settings).with_http_service(transport)))
    }

    pub(super) async fn send(&self, body: Value) -> Result<Value, Trouble> {
        self.0.chat().create_byot(body).await.map_err(|error| match error {
            OpenAIError::JSONDeserialize(_, body) => http::not_json(&body),
            OpenAIError::Boxed(error) => match error.downcast::<Carried>() {
                Ok(carried) => carried.0,
                Err(error) => Trouble::new(Cause::Lost, error.to_string()),
            },
            error => Trouble::new(Cause::Rejected, error.to_string()),
        })
    }
}

pub(in crate::llm) fn body(model: &Model, request: &Request, dialect: &Dialect) -> Value {
    // Other makers cache a shared prefix unasked.
    let mark_cache = model.provider == Provider::OpenRouter && model.name.starts_with("anthropic/");
    let mut body = json!({"model": model.name, "messages": messages(request, dialect, mark_cache)});
    body[dialect.limit_field] = dialect.output_limit(request).into();
    if dialect.enforce_schema {
        body["response_format"] = json!({
            "type": "json_schema",
            "json_schema": {"name": request.schema_name, "strict": true, "schema": request.portable_schema()},
        });
    }
    if dialect.low_effort {
        body["reasoning_effort"] = "low".into();
    }
    if dialect.forbid_storing {
        body["store"] = false.into();
    }
    body
}

pub(in crate::llm) fn read(body: &Value) -> Attempt {
    let choice = &body["choices"][0];
    let refusal = choice["message"]["refusal"].as_str().filter(|refusal| !refusal.is_empty());
    let reply = if let Some(trouble) = rejection::inside(body).or_else(|| rejection::inside(choice)) {
        Err(trouble)
    } else if let Some(refusal) = refusal {
        Err(Trouble::new(Cause::Refused, refusal))
    } else {
        match choice["finish_reason"].as_str().unwrap_or_default().to_lowercase().as_str() {
            "length" | "max_tokens" | "model_length" => Err(Trouble::new(Cause::CutOff, "")),
            "error" | "abort" => Err(Trouble::new(Cause::Lost, "it stopped with an error")),
            reason if reason.starts_with("content_filter") => {
                Err(Trouble::new(Cause::Refused, "content filter"))
            }
            _ => text_of(&choice["message"]["content"]),
        }
    };
    Attempt { reply, usage: usage(&body["usage"]) }
}

fn usage(usage: &Value) -> Option<Usage> {
    let input = Some(count(&usage["prompt_tokens"])).filter(|input| *input > 0)?;
    // Some servers count thinking in the total only.
    let output = count(&usage["completion_tokens"]).max(count(&usage["total_tokens"]).saturating_sub(input));
    let cache = &usage["prompt_tokens_details"];
    let (written, read) = (count(&cache["cache_write_tokens"]), count(&cache["cached_tokens"]));
    // With the user's own upstream key, OpenRouter's figure is only its fee.
    let charged = usage["cost"].as_f64().filter(|cost| *cost > 0.0 && usage["is_byok"] != true);
    Some(Usage { charged, ..Usage::cached(input, output, written, read, CACHE_READ) })
}
