//! No wait can be traced to a job's stdin here.

#[derive(Debug)]
pub enum Input {}

impl Input {
    pub fn of<T>(_stdin: T) -> Option<Self> {
        None
    }

    pub fn is_hiding_a_line(&self) -> bool {
        match *self {}
    }
}
