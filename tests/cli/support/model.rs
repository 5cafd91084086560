//! A scripted model server on loopback. It answers in the shape of the API whose path was called.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

/// One request that the server received.
#[derive(Clone, Debug)]
pub(crate) struct Seen {
    /// From 0, in order of arrival.
    pub index: usize,
    pub path: String,
    /// Names are in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

#[derive(Clone, Debug)]
pub(crate) enum Reply {
    /// The model says this JSON.
    Answer(Value),
    /// The model says this text.
    Text(String),
    /// This status and raw body. A redirect points back at the server.
    Status(u16, String),
    RateLimited {
        retry_after: u32,
    },
    /// Nothing, until the client gives up.
    Hang,
    CutOff,
    /// Ollama has no such signal, so there the model declines in prose.
    Refusal,
    Slow(Duration, Box<Reply>),
}

/// Reports usage as a token for every four bytes of prompt and of reply. Stops listening when dropped.
pub(crate) struct ModelServer {
    address: SocketAddr,
    state: Arc<State>,
}

struct State {
    script: Box<dyn Fn(&Seen) -> Reply + Send + Sync>,
    seen: Mutex<Vec<Seen>>,
    stopped: AtomicBool,
}

impl Seen {
    /// All the text sent: the system prompt and every turn.
    pub(crate) fn prompt(&self) -> String {
        let turns = self.body["messages"].as_array().into_iter().flatten().map(|turn| &turn["content"]);
        let texts = std::iter::once(&self.body["system"]).chain(turns).flat_map(|content| match content {
            Value::Array(blocks) => blocks.iter().map(|block| &block["text"]).collect(),
            text => vec![text],
        });
        texts.filter_map(Value::as_str).collect::<Vec<_>>().join("\n\n")
    }

    /// The schema that the answer must fit, or null.
    pub(crate) fn schema(&self) -> &Value {
        ["/response_format/json_schema/schema", "/output_config/format/schema", "/format"]
            .into_iter()
            .find_map(|place| self.body.pointer(place))
            .unwrap_or(&Value::Null)
    }
}

impl ModelServer {
    pub(crate) fn start(script: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free loopback port");
        let address = listener.local_addr().expect("a bound address");
        let state =
            Arc::new(State { script: Box::new(script), seen: Mutex::default(), stopped: false.into() });
        let shared = Arc::clone(&state);
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !shared.stopped.load(Ordering::SeqCst))
            {
                let state = Arc::clone(&shared);
                thread::spawn(move || state.serve(stream));
            }
        });
        Self { address, state }
    }

    /// `http://127.0.0.1:PORT`, with no `/v1`.
    pub(crate) fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub(crate) fn seen(&self) -> Vec<Seen> {
        self.state.seen.lock().expect("no panic under the lock").clone()
    }
}

impl Drop for ModelServer {
    fn drop(&mut self) {
        self.state.stopped.store(true, Ordering::SeqCst);
        // Wakes the listener, so that it sees the flag.
        let _ = TcpStream::connect(self.address);
    }
}

impl State {
    /// A thread and a connection for each request, so that a hang holds up nothing else.
    fn serve(&self, mut stream: TcpStream) -> Option<()> {
        let mut request = read_request(&stream)?;
        {
            let mut seen = self.seen.lock().ok()?;
            request.index = seen.len();
            seen.push(request.clone());
        }
        let Some((status, headers, body)) = respond(&request, (self.script)(&request)) else {
            return stream.read_to_end(&mut Vec::new()).ok().map(drop);
        };
        let head = format!(
            "HTTP/1.1 {status} Scripted\r\ncontent-type: application/json\r\ncontent-length: {}\r\n\
             connection: close\r\n{headers}\r\n",
            body.len()
        );
        stream.write_all((head + &body).as_bytes()).ok()
    }
}

fn read_request(stream: &TcpStream) -> Option<Seen> {
    let mut reader = BufReader::new(stream);
    let mut lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let path = lines.next()?.split(' ').nth(1)?.to_owned();
    let headers: BTreeMap<String, String> = lines
        .filter_map(|line| {
            line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()))
        })
        .collect();
    let mut body = vec![0; headers.get("content-length").and_then(|length| length.parse().ok()).unwrap_or(0)];
    reader.read_exact(&mut body).ok()?;
    Some(Seen { index: 0, path, headers, body: serde_json::from_slice(&body).unwrap_or_default() })
}

#[derive(Clone, Copy)]
enum Stop {
    Finished,
    CutOff,
    Refused,
}

/// The status, extra header lines and body, or nothing for a hang.
fn respond(request: &Seen, reply: Reply) -> Option<(u16, String, String)> {
    let (text, stop) = match reply {
        Reply::Answer(answer) => (answer.to_string(), Stop::Finished),
        Reply::Text(text) => (text, Stop::Finished),
        Reply::CutOff => (r#"{"verdict": "dis"#.to_owned(), Stop::CutOff),
        Reply::Refusal => ("I cannot help with that.".to_owned(), Stop::Refused),
        Reply::Status(status @ 300..400, body) => {
            return Some((status, "location: /moved\r\n".to_owned(), body));
        }
        Reply::Status(status, body) => return Some((status, String::new(), body)),
        Reply::RateLimited { retry_after } => {
            let body = json!({"error": {"type": "rate_limit_error", "message": "Too many requests."}});
            return Some((429, format!("retry-after: {retry_after}\r\n"), body.to_string()));
        }
        Reply::Hang => return None,
        Reply::Slow(delay, reply) => {
            thread::sleep(delay);
            return respond(request, *reply);
        }
    };
    Some(match completion(request, &text, stop) {
        Some(body) => (200, String::new(), body.to_string()),
        None => (404, String::new(), json!({"error": {"message": "No such path."}}).to_string()),
    })
}

fn completion(request: &Seen, text: &str, stop: Stop) -> Option<Value> {
    let (input, output) = (request.prompt().len().div_ceil(4), text.len().div_ceil(4));
    let model = &request.body["model"];
    let reason = |names: [&'static str; 3]| names[stop as usize];
    if request.path.ends_with("/chat/completions") {
        let message = match stop {
            Stop::Refused => json!({"role": "assistant", "content": null, "refusal": text}),
            _ => json!({"role": "assistant", "content": text, "refusal": null}),
        };
        Some(json!({
            "id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": model,
            "choices": [{"index": 0, "message": message, "finish_reason": reason(["stop", "length", "stop"])}],
            "usage": {"prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output},
        }))
    } else if request.path.ends_with("/v1/messages") {
        Some(json!({
            "id": "msg_1", "type": "message", "role": "assistant", "model": model,
            "content": [{"type": "thinking", "thinking": "", "signature": "s"}, {"type": "text", "text": text}],
            "stop_reason": reason(["end_turn", "max_tokens", "refusal"]),
            "usage": {"input_tokens": input, "output_tokens": output},
        }))
    } else if request.path.ends_with("/api/chat") {
        Some(json!({
            "model": model, "message": {"role": "assistant", "content": text},
            "done": true, "done_reason": reason(["stop", "length", "stop"]),
            "prompt_eval_count": input, "eval_count": output,
        }))
    } else {
        None
    }
}
