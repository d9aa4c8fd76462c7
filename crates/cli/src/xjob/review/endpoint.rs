//! One request to an OpenAI-compatible chat endpoint.

use serde_json::Value;
use std::net::IpAddr;
use std::time::{Duration, Instant};
use ureq::http::{HeaderValue, Response, Uri};
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::{Agent, Body, Error, Proxy};
use xjob_common::home::variable;
use xjob_common::units::Delay;

const CHAT_PATH: &str = "/chat/completions";
const LARGEST_REPLY: u64 = 1 << 20;
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// Gives the reply's body. An error never quotes the URL or the reply, which can hold secrets.
pub fn post(url: &str, key: Option<&str>, timeout: Delay, chat: &Value) -> Result<Vec<u8>, String> {
    let uri = chat_uri(url).ok_or("reviewer.url is not an http or https URL")?;
    let deadline = timeout.deadline();
    let mut response = send(&uri, key, deadline, chat)?;
    let has_time = |pause: &Duration| deadline.is_none_or(|end| Instant::now() + *pause < end);
    if let Some(pause) = pause_asked(&response).filter(has_time) {
        std::thread::sleep(pause);
        response = send(&uri, key, deadline, chat)?;
    }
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

fn send(
    uri: &Uri,
    key: Option<&str>,
    deadline: Option<Instant>,
    chat: &Value,
) -> Result<Response<Body>, String> {
    let config = Agent::config_builder()
        .proxy(Proxy::try_from_env().filter(|_| !is_loopback(uri)))
        .timeout_global(deadline.map(|end| end.saturating_duration_since(Instant::now())))
        .max_redirects(0)
        .http_status_as_error(false)
        .tls_config(tls(own_authorities()?));
    let mut request = config.build().new_agent().post(uri).content_type("application/json");
    if let Some(key) = key {
        // Azure takes only a signed token as a bearer there, and that has dots.
        let (name, value) = match uri.path().contains("/openai/deployments/") && !key.contains('.')
        {
            true => ("api-key", key.to_owned()),
            false => ("Authorization", format!("Bearer {key}")),
        };
        let value = HeaderValue::try_from(value)
            .map_err(|_| "the key has a character that HTTP cannot carry")?;
        request = request.header(name, value);
    }
    request.send(chat.to_string()).map_err(cause)
}

fn pause_asked(response: &Response<Body>) -> Option<Duration> {
    let seconds = response.headers().get("Retry-After")?.to_str().ok()?.trim().parse().ok()?;
    let is_busy = [429, 503].contains(&response.status().as_u16());
    Duration::try_from_secs_f64(seconds).ok().filter(|&pause| is_busy && pause <= LONGEST_PAUSE)
}

/// As for OpenSSL, those in `SSL_CERT_FILE` take the place of the usual ones.
fn own_authorities() -> Result<Option<RootCerts>, String> {
    let Some(path) = variable("SSL_CERT_FILE") else { return Ok(None) };
    let pem = std::fs::read(path).map_err(|error| {
        format!("SSL_CERT_FILE cannot be read: {}", xjob_common::error::cause(&error))
    })?;
    let certificate = |item| if let Ok(PemItem::Certificate(it)) = item { Some(it) } else { None };
    Ok(Some(parse_pem(&pem).filter_map(certificate).into()))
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

#[cfg(target_os = "linux")]
#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is far quicker to build")]
fn tls(authorities: Option<RootCerts>) -> TlsConfig {
    // It fails only if one is installed already.
    drop(rustls::crypto::ring::default_provider().install_default());
    TlsConfig::builder().root_certs(authorities.unwrap_or(RootCerts::WebPki)).build()
}

#[cfg(not(target_os = "linux"))]
fn tls(authorities: Option<RootCerts>) -> TlsConfig {
    use ureq::tls::TlsProvider;
    let system = TlsConfig::builder().provider(TlsProvider::NativeTls);
    system.root_certs(authorities.unwrap_or(RootCerts::PlatformVerifier)).build()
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
