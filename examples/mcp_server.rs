//! An MCP server on the official SDK, which the tests of `--mcp-connect` start.
//!
//! `mcp_server TOOLS.json` serves the tools in that file over stdio, one to a page. With `--http TOKEN` it serves them
//! on a free loopback port, which it prints, to callers with that bearer token. `$NAME` in the file stands for a
//! variable of its environment.

use std::io::Write;
use std::sync::Arc;

use anyhow::{Context, Result};
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use rmcp::model::{ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

#[derive(Clone)]
struct Tools(Vec<Tool>);

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let page: usize = request.and_then(|request| request.cursor?.parse().ok()).unwrap_or(0);
        let mut result = ListToolsResult::with_all_items(self.0.get(page).cloned().into_iter().collect());
        result.next_cursor = (page + 1 < self.0.len()).then(|| (page + 1).to_string());
        Ok(result)
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let text = std::fs::read_to_string(arguments.first().context("name a file of tools")?)?;
    let text = std::env::vars().fold(text, |text, (name, value)| text.replace(&format!("${name}"), &value));
    let tools = Tools(serde_json::from_str(&text)?);
    match &arguments[1..] {
        [flag, token] if flag == "--http" => serve_http(tools, token).await,
        _ => {
            tools.serve(rmcp::transport::stdio()).await?.waiting().await?;
            Ok(())
        }
    }
}

async fn serve_http(tools: Tools, token: &str) -> Result<()> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    writeln!(std::io::stdout(), "{}", listener.local_addr()?.port())?;
    let sessions = Arc::new(LocalSessionManager::default());
    let mcp = StreamableHttpService::new(
        move || Ok(tools.clone()),
        sessions,
        StreamableHttpServerConfig::default(),
    );
    loop {
        let (mcp, expected) = (TowerToHyperService::new(mcp.clone()), format!("Bearer {token}"));
        let guarded = service_fn(move |request: hyper::Request<_>| {
            let is_known = request.headers().get("authorization").is_some_and(|given| *given == expected);
            let answer = is_known.then(|| mcp.call(request));
            async move {
                let refusal = hyper::Response::builder().status(401).header("www-authenticate", "Bearer");
                match answer {
                    Some(answer) => answer.await.map_err(anyhow::Error::from),
                    None => Ok(refusal.body(Default::default())?),
                }
            }
        });
        let connection = TokioIo::new(listener.accept().await?.0);
        tokio::spawn(hyper::server::conn::http1::Builder::new().serve_connection(connection, guarded));
    }
}
