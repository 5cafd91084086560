//! The lines of the providers' batch files. The user submits them; nothing here sends anything.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::failure::{Cause, Failure, Source, Trouble};
use super::model::{Model, Provider, UserSettings};
use super::provider::{Dialect, anthropic, openai};
use super::rejection;
use super::request::Request;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BatchFormat {
    OpenAi,
    Anthropic,
}

impl BatchFormat {
    /// The model that a batch is for: `name`, with or without its provider, else the provider's cheap one.
    pub(crate) fn model(self, name: Option<&str>) -> Result<Model> {
        let cheap =
            Model::cheap(if self == BatchFormat::OpenAi { Provider::OpenAi } else { Provider::Anthropic });
        let Some(name) = name else { return Ok(cheap) };
        let full =
            if name.contains('/') { name.to_owned() } else { format!("{}/{name}", cheap.provider.name()) };
        let model = Model::parse(&full, &UserSettings::default())?;
        ensure!(
            model.provider == cheap.provider,
            "this batch service does not run {model}; name one of its own, such as {cheap}"
        );
        Ok(model)
    }
}

/// One line of OpenAI's input file, or one element of Anthropic's `requests`. Anthropic takes a
/// `custom_id` of at most 64 letters, digits, `-` and `_`.
pub(crate) fn batch_request(format: BatchFormat, model: &Model, custom_id: &str, request: &Request) -> Value {
    let dialect = Dialect::new(model, true);
    match format {
        BatchFormat::OpenAi => json!({
            "custom_id": custom_id,
            "method": "POST",
            "url": "/v1/chat/completions",
            "body": openai::body(model, request, &dialect),
        }),
        BatchFormat::Anthropic => {
            json!({"custom_id": custom_id, "params": anthropic::body(model, request, &dialect)})
        }
    }
}

/// The `custom_id` and reply text of a result line, or `None` if the line is in neither format.
pub(crate) fn batch_result(line: &Value) -> Option<(String, Result<String, Failure>)> {
    let custom_id = line["custom_id"].as_str()?;
    let result = &line["result"];
    let reply = match (result["type"].as_str(), line["response"]["status_code"].as_u64()) {
        (Some("succeeded"), _) => anthropic::read(&result["message"]).reply,
        (Some("errored"), _) => Err(rejection::classify(None, result)),
        (Some(state), _) => Err(Trouble::new(Cause::Faulty, format!("the request was {state}"))),
        (_, Some(200)) => openai::read(&line["response"]["body"]).reply,
        (_, Some(status)) => Err(rejection::classify(u16::try_from(status).ok(), &line["response"]["body"])),
        (None, None) => Err(rejection::inside(line)?),
    };
    let source = Source { name: "the batch".to_owned(), ..Source::default() };
    let explain = |trouble: Trouble| match trouble.cause {
        Cause::Refused | Cause::CutOff | Cause::TooLong => trouble.explain(&source),
        // One line's fate says nothing of the next, so none is fatal.
        _ => Failure::Failed(format!("{}; submit the question again", trouble.summary(&source))),
    };
    Some((custom_id.to_owned(), reply.map_err(explain)))
}
