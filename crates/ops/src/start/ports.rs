//! Giving jobs free TCP ports.
//!
//! A port is free for a while after it has been given out, until its job listens on it. So the job
//! directory keeps a lease for each. A named job's lease lasts for as long as the job is kept,
//! which gives its next run the same port.

use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, TcpListener};
use std::ops::Range;
use xjob_common::ids::Key;
use xjob_common::spec::{Ports, Spec};
use xjob_common::store::{self, Lock};
use xjob_common::{Error, ErrorKind, Home, JobId, Result};

/// These lie below the ports that systems give to outgoing connections, and that Kubernetes uses.
const RANGE: Range<u16> = 20_000..30_000;

#[derive(Serialize, Deserialize)]
struct Lease {
    port: u16,
    /// Stands for the project, the job's name or command, and the variable.
    holder: String,
    job: JobId,
    is_named: bool,
}

/// Keep it until the job exists, since a lease without a job counts for nothing.
pub(super) struct HeldPorts(#[expect(dead_code, reason = "it holds the lock")] File);

pub(super) fn assign(home: &Home, spec: &Spec, variables: &[String]) -> Result<(Ports, HeldPorts)> {
    let unusable = |error: io::Error| home.unusable(&error);
    let lock = store::open_to_append(&home.ports().join("lock")).map_err(unusable)?;
    store::lock(&lock, Lock::Exclusive).map_err(unusable)?;
    let file = home.ports().join("leases.json");
    // Without the leases, as after a power cut, a port that is in use is still seen to be.
    let stored = store::read_if_present(&file).map_err(unusable)?.unwrap_or_default();
    let mut leases: Vec<Lease> = serde_json::from_slice(&stored).unwrap_or_default();
    let is_live = |lease: &Lease| home.job(lease.job).is_supervised().unwrap_or(true);
    leases.retain(|it| if it.is_named { home.job(it.job).exists() } else { is_live(it) });

    let listed = xjob_sys::ports::open_ports();
    let is_free =
        |port: &u16| listed.iter().all(|it| it.address.port() != *port) && can_bind(*port);
    let (name, mut ports) = (spec.name.as_ref().map(|name| name.as_str()), Ports::new());
    for variable in variables {
        let holder = Key::of(&[spec.project.as_str(), name.unwrap_or(&spec.command), variable]);
        // An earlier job of the name has ended, or this one could not have had the name.
        let is_own = |it: &Lease| name.is_some() && it.is_named && it.holder == holder.to_string();
        let earlier = leases.iter().filter(|it| is_own(it)).map(|lease| lease.port);
        let first = RANGE.start + (holder.number() % u64::from(RANGE.end - RANGE.start)) as u16;
        let unleased = (first..RANGE.end).chain(RANGE.start..first);
        let unleased = unleased.filter(|port| leases.iter().all(|lease| lease.port != *port));
        let port = earlier.chain(unleased).find(is_free).ok_or_else(|| {
            let Range { start, end } = RANGE;
            Error::new(
                ErrorKind::Busy,
                format!("no port from {start} to {end} is free; try `xjob gc`"),
            )
        })?;
        leases.retain(|lease| !is_own(lease));
        let (holder, is_named) = (holder.to_string(), name.is_some());
        leases.push(Lease { port, holder, job: spec.id, is_named });
        ports.insert(variable.clone(), port);
    }
    store::json_line(&leases).and_then(|text| store::replace(&file, &text)).map_err(unusable)?;
    Ok((ports, HeldPorts(lock)))
}

/// Any other failure, as on a system without IPv6, says nothing against the port.
fn can_bind(port: u16) -> bool {
    [IpAddr::from(Ipv4Addr::LOCALHOST), Ipv6Addr::LOCALHOST.into()].into_iter().all(|host| {
        !TcpListener::bind((host, port)).is_err_and(|it| it.kind() == io::ErrorKind::AddrInUse)
    })
}
