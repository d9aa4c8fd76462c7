//! Giving a detached job a new supervisor.
//!
//! The job was judged when it started. What its first supervisor had only in memory is made again from
//! its recipe. A variable's value cannot be, so a job that has any is followed but never run again.

use super::helper::Helper;
use super::notifier::Notifier;
use super::prepare::plan_of;
use super::remote;
use crate::caller::Caller;
use crate::wait;
use std::path::Path;
use std::time::{Duration, Instant};
use xjob_common::control::{Connection, REPLY_TIMEOUT};
use xjob_common::draft::NewJob;
use xjob_common::recipe::Recipe;
use xjob_common::remote::driver_program;
use xjob_common::{Error, Home, Job, JobDir, Result};
use xjob_settings::Settings;
use xjob_supervisor::{Plan, Program, RemotePlan, WorkloadPlan};

/// `folder` is the job's. It returns once the job has a supervisor, or needs none.
pub fn reattach(folder: &Path) -> Result<()> {
    let id = folder.file_name().and_then(|name| name.to_str()?.parse().ok());
    let (id, home) =
        id.zip(folder.ancestors().nth(2)).ok_or_else(|| Error::usage("no such job"))?;
    let home = Home::at(home.into())?;
    let Some(new) = NewJob::reopen(&Job::load(&home, id)?)? else {
        return await_supervisor(&home.job(id));
    };
    // Another supervisor may have come and gone since the first look.
    let job = Job::load(&home, id)?;
    let Some(destination) =
        job.spec.remote.as_ref().filter(|_| job.state.open_placement().is_some())
    else {
        return Ok(());
    };
    let mut caller = Caller::new(Some(job.spec.owner.clone()))?.in_project(&job.spec.project);
    caller.home = home.clone();
    let settings = Settings::despite_errors(caller.project_root().ok());
    let stored = Recipe::stored(&job.dir)?;
    let is_whole = stored.as_ref().is_some_and(|recipe| {
        !recipe.has_masked_text && recipe.variable_names.is_empty() && recipe.env_file.is_empty()
    });
    let mut recipe = stored.unwrap_or_default();
    if recipe.has_masked_text {
        drop_masked_texts(&mut recipe);
    }
    let (cwd, engine) = (Path::new(&job.spec.cwd), destination.on.engine);
    let work = is_whole.then(|| remote::work(engine, &recipe, cwd, &Vec::new(), &settings));
    let work = work.transpose()?.map(Box::new);
    recipe.retry.take_if(|_| work.is_none());

    let environment = super::environment::identity(&caller, id);
    let program = Program { cwd: cwd.into(), environment, ..Program::default() };
    let notifier = Notifier::of(&caller, &settings, &recipe, &program)?;
    let helper =
        notifier.map(|notifier| Helper::Notifier(id, notifier.into()).start()).transpose()?;
    let remote = RemotePlan { driver: driver_program()?, work, earlier: Some(job.state.into()) };
    let plan = Plan {
        secrets: settings.secret_names(&recipe.secret).of_call(&[], ""),
        checks: wait::checks(&recipe.conditions, recipe.shell.as_deref().or(settings.shell()))?,
        ..plan_of(&recipe, WorkloadPlan::Remote(remote), program, &settings)
    };
    Ok(xjob_supervisor::launch(&home, new, plan, helper, |_| ()).map(drop)?)
}

/// With a mask in the place of a secret, a text would match or run something else.
fn drop_masked_texts(recipe: &mut Recipe) {
    let is_masked = |text: &mut String| text.contains(xjob_text::MASK);
    let conditions = &mut recipe.conditions;
    conditions.wake.retain_mut(|text| !is_masked(text));
    conditions.fail_on.retain_mut(|text| !is_masked(text));
    conditions.wake_cmd.take_if(is_masked);
    recipe.notify.take_if(is_masked);
}

/// Another call has taken the job's lock, and makes its socket a moment later.
fn await_supervisor(dir: &JobDir) -> Result<()> {
    let began = Instant::now();
    while Connection::open(dir)?.is_none()
        && dir.is_supervised()?
        && began.elapsed() < REPLY_TIMEOUT
    {
        std::thread::sleep(Duration::from_millis(2));
    }
    Ok(())
}
