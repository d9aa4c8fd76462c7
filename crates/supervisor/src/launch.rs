//! Starting a supervisor: by a fork where that is safe, since it is quicker, and otherwise by
//! running this program again.

use crate::supervisor::{Connections, supervise};
use crate::{Launcher, Plan};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::io::{self, BufReader, Write};
use std::time::{Duration, Instant};
use xjob_common::control::{Connection, Reply, RequestId};
use xjob_common::draft::NewJob;
use xjob_common::spec::Spec;
use xjob_common::state::State;
use xjob_common::{Home, Job, JobDir, store};
use xjob_sys::Ignore;
use xjob_sys::StatusCode;
use xjob_sys::command::{Detached, Handle, Inherits, receive_handles, start_detached};
use xjob_sys::files::{hand_over_lock, take_over_lock};
use xjob_sys::pipe;
use xjob_sys::process::{self, Forked};
use xjob_sys::socket::{Listener, Stream};

const FLAG: &str = "--xjob-supervisor";
/// Starting takes a millisecond, unless a file system hangs.
const LAUNCH_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Launched {
    /// It is held, and its state has not been read yet.
    pub job: Job,
    /// The job is in the foreground for as long as this stays open and has not detached.
    pub connection: Connection,
    /// For [`Launcher::Streams`]: the job's stdout and, if it is split, its stderr.
    pub relays: Vec<pipe::Reader>,
    /// It is a child of this process.
    pub supervisor: Detached,
}

/// Returns once the command has started or failed to; the job's state says which. `helper` leads to
/// the process that runs `--notify`, or that makes jobs of a terminal's typed commands. `meanwhile`
/// is called while the supervisor starts the command.
pub fn launch(
    home: &Home,
    job: NewJob,
    plan: Plan,
    helper: Option<pipe::Writer>,
    meanwhile: impl FnOnce(&JobDir),
) -> io::Result<Launched> {
    let (near, launcher) = Stream::pair()?;
    let streams =
        if plan.launcher == Launcher::Streams { 1 + usize::from(job.spec.split) } else { 0 };
    let pipes = (0..streams).map(|_| pipe::pair()).collect::<io::Result<Vec<_>>>()?;
    let (relays, relay_inputs): (Vec<_>, Vec<_>) = pipes.into_iter().unzip();
    let connections = Connections { launcher, relays: relay_inputs, helper };
    let mut held = Job::new(job.dir.clone(), job.spec.clone(), State::default());

    let (supervisor, lock) = match process::fork()? {
        Some(Forked::Child) => {
            drop((near, relays));
            let detached = process::become_supervisor();
            process::exit_now(supervise(home, job, plan, connections, detached))
        }
        Some(Forked::Parent(pid)) => {
            // Until the job's lock is let go here, it cannot be collected.
            held.hold();
            drop((job, connections));
            (Detached { pid, is_bound: false }, None)
        }
        None => {
            held.hold();
            // On Windows the lock is this process's own, and must last until the supervisor has one.
            let lock = job.lock.try_clone()?;
            (spawn(home, job, plan, connections)?, Some(lock))
        }
    };
    meanwhile(&held.dir);
    let mut connection = Connection::over(near);
    let confirmed =
        connection.await_reply(RequestId::LAUNCH, Instant::now().checked_add(LAUNCH_TIMEOUT));
    // With no answer, the job's state shows no process, or shows the job lost.
    if let Ok(Reply::Refused { reason }) = confirmed {
        return Err(io::Error::other(reason));
    }
    lock.map_or(Ok(()), hand_over_lock).ignore("it ends with this process");
    Ok(Launched { job: held, connection, relays, supervisor })
}

/// What a spawned supervisor reads from its first handle.
#[derive(Serialize, Deserialize)]
struct Order {
    home: Home,
    spec: Spec,
    plan: Plan,
    has_listener: bool,
    has_helper: bool,
}

fn spawn(home: &Home, job: NewJob, plan: Plan, connections: Connections) -> io::Result<Detached> {
    let Connections { launcher, relays, helper } = connections;
    let (has_listener, has_helper) = (job.listener.is_some(), helper.is_some());
    let order = Order { home: home.clone(), spec: job.spec, plan, has_listener, has_helper };
    let (order, (reader, mut writer)) = (store::json_line(&order)?, pipe::pair()?);
    let mut handles = vec![Handle::of(reader), Handle::of(launcher)];
    handles.extend(job.listener.map(Handle::of));
    handles.extend([job.lock, job.log, job.state_reserve].map(Handle::of));
    handles.extend(helper.into_iter().chain(relays).map(Handle::of));

    let supervisor = start_detached(FLAG, handles, Inherits::Streams)?;
    writer.write_all(&order).map(|()| supervisor)
}

/// If these arguments, which follow the program's name, are a supervisor's, this never returns.
pub fn run_if_supervisor(arguments: &[OsString]) {
    if let [flag, handles] = arguments
        && flag == FLAG
    {
        process::exit_now(run_spawned(&handles.to_string_lossy()).unwrap_or(1));
    }
}

fn run_spawned(handles: &str) -> io::Result<StatusCode> {
    let detached = process::stand_in_as_supervisor();
    let mut handles = receive_handles(handles)?.into_iter();
    let mut next = || handles.next().ok_or(io::ErrorKind::InvalidInput);
    let Order { home, spec, plan, has_listener, has_helper } =
        serde_json::from_reader(BufReader::new(next()?.open::<pipe::Reader>()))?;
    let launcher = next()?.open();
    let (dir, listener) = (home.job(spec.id), has_listener.then(&mut next).transpose()?);
    let listener = listener.map(|it| Listener::receive(it, &dir.socket())).transpose()?;
    let (lock, log, state_reserve) = (next()?.open(), next()?.open(), next()?.open());
    take_over_lock(&lock)?;
    let helper = has_helper.then(next).transpose()?.map(Handle::open);
    helper.iter().try_for_each(xjob_sys::descriptors::set_nonblocking)?;
    let connections = Connections { launcher, helper, relays: handles.map(Handle::open).collect() };
    let job = NewJob { dir, spec, lock, log, state_reserve, listener };
    Ok(supervise(&home, job, plan, connections, detached))
}
