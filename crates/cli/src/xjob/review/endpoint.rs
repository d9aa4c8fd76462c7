//! One request to an OpenAI-compatible chat endpoint.

use serde_json::Value;
use std::net::IpAddr;
use std::time::Instant;
use ureq::http::{HeaderValue, Uri};
use ureq::tls::TlsConfig;
use ureq::{Agent, Error, Proxy};
use xjob_common::units::Delay;

const CHAT_PATH: &str = "/chat/completions";
const LARGEST_REPLY: u64 = 1 << 20;

/// Gives the reply's body. An error never quotes the URL or the reply, which can hold secrets.
pub fn post(url: &str, key: Option<&str>, timeout: Delay, chat: &Value) -> Result<Vec<u8>, String> {
    let uri = chat_uri(url).ok_or("reviewer.url is not an http or https URL")?;
    let config = Agent::config_builder()
        .proxy(Proxy::try_from_env().filter(|_| !is_loopback(&uri)))
        .timeout_global(timeout.deadline().map(|end| end.saturating_duration_since(Instant::now())))
        .max_redirects(0)
        .http_status_as_error(false)
        .tls_config(tls());
    let mut request = config.build().new_agent().post(uri).content_type("application/json");
    if let Some(key) = key {
        let bearer = HeaderValue::try_from(format!("Bearer {key}"))
            .map_err(|_| "the key has a character that HTTP cannot carry")?;
        request = request.header("Authorization", bearer);
    }
    let mut response = request.send(chat.to_string()).map_err(cause)?;
    let advice = match response.status().as_u16() {
        200 => {
            let body = response.body_mut().with_config().limit(LARGEST_REPLY);
            return body.read_to_vec().map_err(cause);
        }
        300..400 => ", and a redirect is not followed",
        401 | 403 => "; check the key in the variable that reviewer.key_env names",
        400 | 404 => "; check reviewer.url and reviewer.model",
        _ => "",
    };
    Err(format!("the endpoint answered with status {}{advice}", response.status().as_u16()))
}

fn chat_uri(url: &str) -> Option<Uri> {
    let url = url.trim();
    let (base, query) = url.split_at(url.find('?').unwrap_or(url.len()));
    let base = base.trim_end_matches('/').trim_end_matches(CHAT_PATH);
    let uri: Uri = format!("{base}{CHAT_PATH}{query}").parse().ok()?;
    matches!(uri.scheme_str()?, "http" | "https").then_some(uri)
}

fn is_loopback(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']', '.']).to_ascii_lowercase();
    match host.parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => host == "localhost" || host.ends_with(".localhost"),
    }
}

fn cause(error: Error) -> String {
    match error {
        Error::Timeout(_) => "the endpoint did not answer in time".into(),
        Error::BodyExceedsLimit(_) => "the reply is larger than 1 MiB".into(),
        Error::Http(_) | Error::BadUri(_) => "reviewer.url cannot be used".into(),
        Error::Protocol(_) => "the reply is not HTTP".into(),
        Error::Io(error) => format!("the connection failed: {}", xjob_common::error::cause(&error)),
        other => format!("the connection failed: {other}"),
    }
}

#[cfg(not(target_os = "macos"))]
#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is far quicker to build")]
fn tls() -> TlsConfig {
    // It fails only if one is installed already.
    drop(rustls::crypto::ring::default_provider().install_default());
    TlsConfig::default()
}

#[cfg(target_os = "macos")]
fn tls() -> TlsConfig {
    use ureq::tls::{RootCerts, TlsProvider};
    let system = TlsConfig::builder().provider(TlsProvider::NativeTls);
    system.root_certs(RootCerts::PlatformVerifier).build()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_loopback() {
        let is_local = |host: &str| is_loopback(&chat_uri(&format!("http://{host}/v1")).unwrap());
        for host in ["localhost", "LocalHost.:80", "a.localhost", "127.8.0.1:1", "[::1]:80"] {
            assert!(is_local(host), "{host}");
        }
        for host in ["localhost.example", "127.0.0.1.example", "localhost@a.example", "192.0.2.1"] {
            assert!(!is_local(host), "{host}");
        }
    }
}
